package manifest

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/input/source"
)

// kustomize ends a generated ConfigMap's name with a hash of its content, so that a change restarts what reads it.
// It does that before the variables go in, so the hash is made again here.

// digestAnnotation restarts pods for a value that only Terraform knows, which cannot be part of a name.
const digestAnnotation = "fluxstack/config-digest"

var hashSuffix = regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)

// generated is a ConfigMap of kustomize's that uses variables.
type generated struct {
	oldSuffix, newSuffix string
	// deferred is its content, if part of that is known only to Terraform.
	deferred string
}

// rehash renames the generated ConfigMaps that the variables changed, wherever the set names them.
func rehash(b *kit.Builder, found []*Object, vars variables) {
	changed := map[string]generated{}
	for _, m := range found {
		g, err := vars.regenerate(m)
		b.Problems.Add("vars", err)
		if g.newSuffix != g.oldSuffix || g.deferred != "" {
			changed[g.oldSuffix] = g
		}
	}
	if len(changed) == 0 {
		return
	}
	for _, m := range found {
		body, deferred := map[string]any(m.Body), ""
		for _, suffix := range slices.Sorted(maps.Keys(changed)) {
			// With its hash in it, a name cannot be mistaken for other text.
			if jsondata.AnyString(body, func(text string) bool { return strings.Contains(text, suffix) }) {
				rename := strings.NewReplacer(suffix, changed[suffix].newSuffix).Replace
				body = jsondata.MapStrings(body, rename).(map[string]any)
				deferred += changed[suffix].deferred
			}
		}
		m.Object = kube.NewObject(body, m.Position)
		if deferred != "" && m.RollsOut() {
			digest := expr.Digest(deferred, 10)
			m.Body = m.Body.With(digest, "spec", "template", "metadata", "annotations", digestAnnotation)
		}
	}
}

// regenerate returns the zero value for any object but a generated ConfigMap.
func (vars variables) regenerate(m *Object) (g generated, err error) {
	suffix := hashSuffix.FindString(m.Name)
	if m.GroupKind != kube.ConfigMap || suffix == "" || m.path != nil {
		return g, nil
	}
	with := func(some variables) kube.Map {
		body, _ := some.substitute(m.document.Data, func(string) {}).(map[string]any)
		return body
	}
	if asRead, err := source.GeneratedSuffix(with(nil)); err != nil || asRead != suffix {
		return g, err
	}
	known := maps.Clone(vars)
	maps.DeleteFunc(known, func(_ string, v *variable) bool { return expr.Deferred(v.Text) })
	if content := expr.JSON(m.Body["data"]); expr.Deferred(content) {
		g.deferred = content
	}
	g.oldSuffix = suffix
	g.newSuffix, err = source.GeneratedSuffix(with(known))
	return g, err
}
