package manifestset

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/fluxstack/fluxstack/internal/cdk"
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

func applyRules(b *cdk.Builder, config Config) {
	// After a fault, the object that a rule is meant for may be missing.
	complete := b.Problems == nil
	for i, rule := range config.Rules {
		field := "rules." + strconv.Itoa(i)
		wait, timeout := rule.waitFor(b, field), b.Duration(field+".timeout", rule.Timeout)
		rule.checkEngine(b, field, engineOf(b, config))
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
			o.Replace = o.Replace || rule.Replace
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

func (r Rule) checkEngine(b *cdk.Builder, field string, name engine.Name) {
	if r.Adopt && name == engine.Native {
		b.Problems.Field(field+".adopt", "is for the registry engines; remove it, as engine native adopts every object")
	}
	if r.Replace && name != engine.Native {
		b.Problems.Field(field+".replace", "needs engine native")
	}
}

var conditionSyntax = regexp.MustCompile(`^([\w./-]+)(?:=(True|False|Unknown))?$`)

func (r Rule) waitFor(b *cdk.Builder, field string) (wait tf.WaitFor) {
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
	body, dropped := o.Body.Drop(fieldPath)
	if !dropped || kube.NewObject(body, o.Position).ID != o.ID {
		return false
	}
	o.Body = body
	return true
}
