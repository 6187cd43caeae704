package manifestset

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fluxstack/fluxstack/internal/bridge"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/tf"
)

func (s Selector) matches(o *kube.Object, setNamespace string) bool {
	if s.Kind != "" && s.Kind != o.Kind && s.Kind != o.GroupKind.String() {
		return false
	}
	if s.Namespace != "" && (o.BuiltinScope() == kube.ClusterScoped || s.Namespace != cmp.Or(o.Namespace, setNamespace, kube.DefaultNamespace)) {
		return false
	}
	for key, value := range s.Labels {
		if o.Body.Get("metadata", "labels", key) != value {
			return false
		}
	}
	named, _ := path.Match(cmp.Or(s.Name, "*"), o.Name)
	return named
}

func applyRules(b *bridge.Builder, config Config) {
	// After a fault, the object that a rule is meant for may be missing.
	complete := b.Problems == nil
	for i, rule := range config.Rules {
		field := "rules." + strconv.Itoa(i)
		wait, timeout := rule.waitFor(b, field), b.Duration(field+".timeout", rule.Timeout)
		matched, left := false, map[string]bool{}
		for _, o := range b.Objects {
			if !rule.Match.matches(&o.Object, config.Namespace) {
				continue
			}
			matched = true
			if rule.Wait != nil {
				o.AwaitRollout = *rule.Wait
			}
			o.WaitFor = tf.WaitFor{Conditions: slices.Concat(o.WaitFor.Conditions, wait.Conditions), Fields: slices.Concat(o.WaitFor.Fields, wait.Fields)}
			o.Timeout, o.Keep, o.Adopt = cmp.Or(timeout, o.Timeout), o.Keep || rule.Keep, o.Adopt || rule.Adopt
			for _, leave := range rule.LeaveFields {
				left[leave] = leaveField(o, leave) || left[leave]
			}
		}
		if !matched && complete {
			b.Problems.Field(field, "matches no object")
		}
		for _, leave := range rule.LeaveFields {
			if matched && !left[leave] {
				b.Problems.Field(field+".leaveFields", "no matching object sets %s, apart from its identity", leave)
			}
		}
	}
}

var conditionSyntax = regexp.MustCompile(`^([\w./-]+)(?:=(True|False|Unknown))?$`)

func (r Rule) waitFor(b *bridge.Builder, field string) (wait tf.WaitFor) {
	for _, condition := range r.Conditions {
		if match := conditionSyntax.FindStringSubmatch(condition); match != nil {
			wait.Conditions = append(wait.Conditions, tf.StatusCondition{Type: match[1], Status: cmp.Or(match[2], "True")})
		} else {
			b.Problems.Field(field+".conditions", "%q is neither a type, such as Ready, nor TYPE=True or TYPE=False", condition)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(r.Fields)) {
		wait.Fields = append(wait.Fields, tf.FieldMatch{Key: key, Value: r.Fields[key]})
	}
	return wait
}

// leaveField drops a field, so that server-side apply never claims it.
func leaveField(o *engine.Object, fieldPath string) bool {
	rest, dropped := drop(map[string]any(o.Body), strings.NewReplacer("[", ".", "]", "").Replace(fieldPath))
	body := kube.Map(rest.(map[string]any))
	if !dropped || kube.NewObject(body, o.Position).ID != o.ID {
		return false
	}
	o.Body = body
	return true
}

// drop returns a copy of data without a dotted path. Keys may hold dots, and * stands for every item of a list.
func drop(data any, fieldPath string) (rest any, dropped bool) {
	switch v := data.(type) {
	case map[string]any:
		if _, present := v[fieldPath]; present {
			return map[string]any(kube.Map(v).Without(fieldPath)), true
		}
		if key, below, nested := strings.Cut(fieldPath, "."); nested {
			if changed, dropped := drop(v[key], below); dropped {
				return map[string]any(kube.Map(v).With(changed, key)), true
			}
		}
	case []any:
		index, below, _ := strings.Cut(fieldPath, ".")
		items := slices.Clone(v)
		for i := range items {
			if index == "*" || index == strconv.Itoa(i) {
				var here bool
				items[i], here = drop(items[i], below)
				dropped = dropped || here
			}
		}
		return items, dropped
	}
	return data, false
}
