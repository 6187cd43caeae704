package manifest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/patch"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// Patch changes the objects that it matches.
type Patch struct {
	// Matches picks the objects.
	Matches func(*kube.Object) bool
	// Patch is a map for a strategic merge patch, a list for a JSON patch, or either as YAML text.
	Patch any
}

type parsedPatch struct {
	field   string
	matches func(*kube.Object) bool
	steps   []patch.Step
	locate  func(path ...string) problem.Position
}

// parse leaves no steps in a patch that has a problem.
func (p Patch) parse(b *kit.Builder, field string, vars variables) parsedPatch {
	data, locate, err := decodePatch(fmt.Sprintf("%s (%s)", b.Label, field), p.Patch)
	parsed := parsedPatch{field: field, matches: p.Matches, locate: locate}
	if err != nil {
		b.Problems.Add(field+".patch", err)
		return parsed
	}
	steps, faults := patch.Parse(vars.substitute(data, func(key string) {
		b.Problems.At(locate(), "the variables make the key %s appear twice", expr.Plain(key))
	}))
	for _, fault := range faults {
		b.Problems.At(locate(fault.Path...), "patch: %s", fault.Message)
	}
	if faults == nil {
		parsed.steps = steps
	}
	return parsed
}

// decodePatch takes a patch from the project file, as text, or as a Go value. The last two go by name in messages.
func decodePatch(name string, written any) (data any, locate func(...string) problem.Position, err error) {
	switch v := written.(type) {
	case nil:
		return nil, nil, errors.New("is required")
	case yamldoc.Fragment:
		if file, text, isText := v.Text(); isText {
			return decodePatch(file, text)
		}
		return v.Data, v.Locate, nil
	case string:
		return parsePatch(name, v)
	}
	wrapped, err := kit.ToMap(map[string]any{"patch": written})
	return wrapped["patch"], func(...string) problem.Position { return problem.Position{File: name} }, err
}

func parsePatch(name, written string) (data any, locate func(...string) problem.Position, err error) {
	text, err := yamldoc.Text(name, []byte(written))
	if err != nil {
		return nil, nil, err
	}
	documents, err := yamldoc.Parse(name, text, yamldoc.Options{Tokens: true, Placeholders: true})
	if err != nil {
		return nil, nil, err
	}
	if len(documents) != 1 {
		return nil, nil, fmt.Errorf("holds %d documents; a patch is one", len(documents))
	}
	return documents[0].Data, documents[0].Locator(), nil
}

func (p parsedPatch) apply(b *kit.Builder, found []*Object) (kept []*Object) {
	matchesAny := false
	for _, o := range found {
		matches := p.matches(&o.Object)
		matchesAny = matchesAny || matches
		if !matches || p.change(b, o) {
			kept = append(kept, o)
		}
	}
	// After a fault, the object that it is meant for may be missing.
	isFault := func(earlier problem.Problem) bool { return earlier.Message != matchesNothing }
	if !matchesAny && !slices.ContainsFunc(b.Problems, isFault) {
		b.Problems.Field(p.field+".match", matchesNothing)
	}
	return kept
}

const matchesNothing = "matches no object"

// change reports whether the object is still there.
func (p parsedPatch) change(b *kit.Builder, o *Object) bool {
	for _, step := range p.steps {
		before := *o
		after, fault := step.Apply(o.Body)
		if fault != nil {
			b.Problems.At(p.locate(fault.Path...), "%s: %s", o.ID, fault.Message)
			return true
		}
		if after == nil {
			return false
		}
		locate := func(path ...string) problem.Position {
			if earlier, unchanged := patch.Earlier(before.Body, after, path); unchanged || len(path) == 0 {
				return before.Locate(earlier...)
			}
			return p.locate(step.Origin(after, path)...)
		}
		o.Object = kube.NewObject(after, o.Position)
		o.path, o.locator = nil, func() func(...string) problem.Position { return locate }
	}
	return true
}
