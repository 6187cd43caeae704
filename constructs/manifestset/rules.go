package manifestset

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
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

func applyRules(b *kit.Builder, config Config, objects []apply.Object) {
	// After a fault, the object that a rule is meant for may be missing.
	complete := b.Problems == nil
	for i, rule := range config.Rules {
		field := "rules." + strconv.Itoa(i)
		wait, timeout := rule.waitFor(b, field), b.Duration(field+".timeout", rule.Timeout)
		rule.checkEngine(b, field, engineOf(b, config))
		matched, left := false, map[string]bool{}
		for n := range objects {
			o := &objects[n]
			if !rule.Match.matches(&o.Object, config.Namespace) {
				continue
			}
			matched = true
			if rule.Wait != nil {
				o.AwaitRollout = *rule.Wait
			}
			o.Wait.Conditions = append(o.Wait.Conditions, wait.Conditions...)
			o.Wait.Fields = append(o.Wait.Fields, wait.Fields...)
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

func (r Rule) checkEngine(b *kit.Builder, field string, name apply.Engine) {
	if r.Adopt && name == apply.Native {
		b.Problems.Field(field+".adopt", "is for the registry engines; remove it, as engine native adopts every object")
	}
	if r.Replace && name != apply.Native {
		b.Problems.Field(field+".replace", "needs engine native")
	}
}

var conditionSyntax = regexp.MustCompile(`^([\w./-]+)(?:=(True|False|Unknown))?$`)

func (r Rule) waitFor(b *kit.Builder, field string) (wait apply.Wait) {
	for _, condition := range r.Conditions {
		if match := conditionSyntax.FindStringSubmatch(condition); match != nil {
			wait.Conditions = append(wait.Conditions, apply.Condition{Type: match[1], Status: cmp.Or(match[2], "True")})
		} else {
			b.Problems.Field(field+".conditions", "%q is neither a type, such as Ready, nor TYPE=True or TYPE=False", condition)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(r.Fields)) {
		wait.Fields = append(wait.Fields, apply.Field{Path: key, Value: r.Fields[key]})
	}
	return wait
}

// leaveField drops a field, so that server-side apply never claims it.
func leaveField(o *apply.Object, fieldPath string) bool {
	body, dropped := o.Body.Drop(fieldPath)
	if !dropped || kube.NewObject(body, o.Position).ID != o.ID {
		return false
	}
	o.Body = body
	return true
}
