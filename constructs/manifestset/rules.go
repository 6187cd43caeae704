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
	namespace := cmp.Or(o.Namespace, setNamespace, kube.DefaultNamespace)
	if s.Namespace != "" && (s.Namespace != namespace || o.BuiltinScope() == kube.ClusterScoped) {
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
	engine := engineOf(b, config)
	for i, rule := range config.Rules {
		field := "rules." + strconv.Itoa(i)
		var matched []*apply.Object
		for n := range objects {
			if rule.Match.matches(&objects[n].Object, config.Namespace) {
				matched = append(matched, &objects[n])
			}
		}
		rule.checkEngine(b, field, engine)
		rule.applyTo(b, field, matched)
		switch {
		case !complete:
		case matched == nil:
			b.Problems.Field(field, "matches no object")
		default:
			rule.checkWait(b, field, engine, matched)
		}
	}
}

func (r Rule) applyTo(b *kit.Builder, field string, matched []*apply.Object) {
	wait := r.waitFor(b, field)
	timeout := b.Duration(field+".timeout", r.Timeout)
	for _, o := range matched {
		if r.Wait != nil {
			o.SkipRollout = !*r.Wait
		}
		o.Wait.Conditions = append(o.Wait.Conditions, wait.Conditions...)
		o.Wait.Fields = append(o.Wait.Fields, wait.Fields...)
		o.Timeout = cmp.Or(timeout, o.Timeout)
		o.Keep = o.Keep || r.Keep
		o.Adopt = o.Adopt || r.Adopt
		o.Replace = o.Replace || r.Replace
	}
	for _, path := range r.LeaveFields {
		isSet := leaveField(matched, path)
		if matched != nil && !isSet {
			b.Problems.Field(field+".leaveFields", "no matching object sets %s, apart from its identity", path)
		}
	}
}

// checkWait refuses a rule that asks for a wait, and would get none.
func (r Rule) checkWait(b *kit.Builder, field string, engine apply.Engine, matched []*apply.Object) {
	if r.Wait == nil || !*r.Wait || len(r.Conditions)+len(r.Fields) > 0 {
		return
	}
	awaitable := func(o *apply.Object) bool {
		runsToReady := o.GroupKind == kube.Job || o.GroupKind == kube.Pod || o.Kind == "ReplicaSet"
		return o.RollsOut() || o.GroupKind == kube.Definition || runsToReady && engine == apply.Native
	}
	if !slices.ContainsFunc(matched, awaitable) {
		b.Problems.Field(field+".wait",
			"engine %s has no wait of its own for what this matches; give conditions or fields", engine)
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
			b.Problems.Field(field+".conditions",
				"%q is neither a type, such as Ready, nor TYPE=True or TYPE=False", condition)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(r.Fields)) {
		wait.Fields = append(wait.Fields, apply.Field{Path: key, Value: r.Fields[key]})
	}
	return wait
}

// leaveField drops a field, so that server-side apply never claims it. It reports whether any object had it.
func leaveField(objects []*apply.Object, fieldPath string) (isSet bool) {
	for _, o := range objects {
		if o.Leave(fieldPath) {
			isSet = true
		}
	}
	return isSet
}
