package cdk_test

import (
	"encoding/json"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

type joined []string

func (j *joined) MarshalJSON() ([]byte, error) { return json.Marshal(strings.Join(*j, ",")) }

type loud string

func (l loud) String() string { return strings.ToUpper(string(l)) }

func TestGoValuesAreSpelledAsEncodingJSONSpellsThem(t *testing.T) {
	values := map[string]any{
		"level":   slog.LevelWarn,
		"zero":    slog.LevelInfo,
		"pointer": new(slog.LevelError),
		"none":    (*slog.Level)(nil),
		"list":    []slog.Level{slog.LevelDebug},
		"ip":      net.IPv4(127, 0, 0, 1),
		"joined":  &joined{"a", "b"},
		"month":   time.May,
		"raw": json.RawMessage(
			`{"a":1}`,
		),
		"levels": map[slog.Level]int{slog.LevelWarn: 1},
		"months": map[time.Month]int{time.May: 1},
		"names":  map[loud]loud{"a": "b"},
	}
	want, err := json.Marshal(values)
	testkit.OK(t, err)
	var b kit.Builder
	testkit.Equal(t, expr.JSON(b.Map("values", values)), string(want))
	testkit.OK(t, b.Problems.Err())
}
