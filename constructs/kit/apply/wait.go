package apply

import (
	"fmt"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// Wait is what must all hold of an object.
type Wait struct {
	Conditions []Condition
	Fields     []Field
}

// IsZero reports whether there is nothing to wait for.
func (w Wait) IsZero() bool { return w.Conditions == nil && w.Fields == nil }

// Condition is an entry of status.conditions.
type Condition struct{ Type, Status string }

// Field compares the field at a dotted path with a value or, with SameAs, with another field.
type Field struct{ Path, Value, SameAs string }

// RegistryWait is a wait in the terms of the kubectl provider.
type RegistryWait struct {
	Fields []tf.FieldMatch
	// Annotations are set as the wait starts, to prompt a controller. They may differ in each plan.
	Annotations map[string]any
}

// ObservedGeneration is the lead, for Current, of the field of that name.
const ObservedGeneration = "dGeneration:"

// Current matches once the number between the patterns lead and rest, in the status, is the object's generation.
// The provider matches Go's printed form of the object, and patterns cannot compare numbers, so it compares last digits.
func Current(lead, rest string) tf.FieldMatch {
	const wholeObject = "[0]"
	pairs := make([]string, 10)
	for digit := range pairs {
		pairs[digit] = fmt.Sprintf(`%d .*%s\d*%[1]d`, digit, lead)
	}
	pattern := `(?s) generation:\d*(` + strings.Join(pairs, "|") + `)` + rest
	return tf.FieldMatch{Key: wholeObject, Value: pattern, ValueType: "regex"}
}
