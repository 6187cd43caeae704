package crd

import (
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

var mutatingPolicy = kube.GroupKind{Group: kube.MutatingWebhooks.Group, Kind: "MutatingAdmissionPolicy"}

// mutationRules lists the rules by which admission picks what to change. Selectors and conditions only narrow them.
func mutationRules(objects []*kube.Object) (rules []kube.Map) {
	for _, o := range objects {
		switch o.GroupKind {
		case kube.MutatingWebhooks:
			for _, webhook := range o.Body.Maps("webhooks") {
				rules = append(rules, webhook.Maps("rules")...)
			}
		case mutatingPolicy:
			rules = append(rules, o.Body.Maps("spec", "matchConstraints", "resourceRules")...)
		}
	}
	return rules
}

func (d *definition) coveredBy(rule kube.Map) bool {
	mayList := func(field, name string) bool {
		return jsondata.AnyString(rule[field], func(listed string) bool {
			return listed == name || listed == "*" || listed == "*/*" || expr.Deferred(listed)
		})
	}
	return mayList("operations", "CREATE") && mayList("apiGroups", d.Defines().Group) &&
		mayList("resources", d.Body.String("spec", "names", "plural"))
}
