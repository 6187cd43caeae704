package kit

import (
	"time"

	"github.com/fluxstack/fluxstack/internal/cdk"
)

// OnByDefault reads a setting that is true unless it is set to false.
func OnByDefault(setting *bool) bool { return setting == nil || *setting }

// Duration checks an optional duration. In Go, a bare 300 is nanoseconds, which nobody means.
func (b *Builder) Duration(field string, duration time.Duration) time.Duration {
	if duration != 0 && duration < time.Second {
		b.Problems.Field(field, "%s is less than a second", duration)
	}
	return duration
}

// ToMap converts a Go map or struct to decoded data, as encoding/json would spell it. Tokens in it stay tokens.
func ToMap(value any) (map[string]any, error) { return cdk.ToMap(value) }

// Map is ToMap for a field of the config.
func (b *Builder) Map(field string, value any) map[string]any {
	fields, err := ToMap(value)
	b.Problems.Add(field, err)
	return fields
}
