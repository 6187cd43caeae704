package order

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// kinds lists the kinds present, in a fixed order.
func (in *inference) kinds() []kube.GroupKind {
	return slices.SortedFunc(maps.Keys(in.byKind), func(a, b kube.GroupKind) int {
		return strings.Compare(a.String(), b.String())
	})
}

func (in *inference) plural(kind kube.GroupKind) string {
	if definition, found := in.definitions[kind]; found {
		return in.objects[definition].Body.String("spec", "names", "plural")
	}
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Group: kind.Group, Kind: kind.Kind})
	return plural.Resource
}

// behind returns the workloads that answer for a reference to a Service.
func (in *inference) behind(reference kube.Map) []int {
	service, found := in.find(kube.Service.Named(reference.String("namespace"), reference.String("name")))
	if !found {
		return nil
	}
	return in.backends[service]
}

func (in *inference) prefer(from int, targets []int) {
	for _, target := range targets {
		in.edge(from, target, Preferred)
	}
}

func covers(list []string, name string) bool {
	return slices.Contains(list, name) || slices.Contains(list, "*") || slices.Contains(list, "*/*")
}

// webhooks makes what a webhook guards wait for its server. The configuration itself does not wait for the
// server, since some servers need it to start; it waits only for what it might otherwise block.
func (in *inference) webhooks() {
	kinds := in.kinds()
	for _, configuration := range slices.Concat(in.byKind[kube.MutatingWebhooks], in.byKind[kube.ValidatingWebhooks]) {
		for _, webhook := range in.objects[configuration].Body.Maps("webhooks") {
			service := webhook.Map("clientConfig", "service")
			servers := in.behind(service)
			for _, server := range servers {
				in.prefer(configuration, in.prerequisites[server])
			}
			namespaces, objects := parseSelector(webhook.Map("namespaceSelector")), parseSelector(webhook.Map("objectSelector"))
			// A server may read built-in objects of its own install before it turns ready, and may need those that
			// its selectors exempt, such as the pod network's.
			blocks := func(o *kube.Object) bool {
				return o.Namespace != "" && o.Namespace != service.String("namespace") &&
					webhook.String("failurePolicy") != "Ignore" &&
					objects.Matches(labelsOf(o)) && in.maySelectNamespace(namespaces, o.Namespace)
			}
			for _, kind := range kinds {
				guards := func(rule kube.Map) bool {
					return covers(rule.Strings("apiGroups"), kind.Group) && covers(rule.Strings("resources"), in.plural(kind))
				}
				if !slices.ContainsFunc(webhook.Maps("rules"), guards) {
					continue
				}
				for _, guarded := range in.byKind[kind] {
					if !kind.Builtin() || blocks(in.objects[guarded]) {
						in.prefer(guarded, servers)
						in.edge(guarded, configuration, Preferred)
					}
				}
			}
		}
	}
	for _, definition := range in.byKind[kube.Definition] {
		crd := in.objects[definition]
		converters := in.behind(crd.Body.Map("spec", "conversion", "webhook", "clientConfig", "service"))
		for _, resource := range in.byKind[crd.Defines()] {
			in.prefer(resource, converters)
		}
	}
}

// aggregatedAPIs registers an API only once its server runs, since a dead one breaks discovery for all.
func (in *inference) aggregatedAPIs() {
	for _, api := range in.byKind[kube.APIService] {
		spec := in.objects[api].Body.Map("spec")
		in.prefer(api, in.behind(spec.Map("service")))
		for _, kind := range in.kinds() {
			if kind.Group != spec.String("group") || kind.Builtin() {
				continue
			}
			in.Awaited[api] = true
			for _, resource := range in.byKind[kind] {
				in.edge(resource, api, Required)
			}
		}
	}
}

// controllers makes a custom resource wait for the workloads that may watch and change its kind. They are
// then also still there to clear its finalizers when it is deleted.
func (in *inference) controllers() {
	custom := slices.DeleteFunc(in.kinds(), kube.GroupKind.Builtin)
	controlled, admins := map[kube.GroupKind]bool{}, map[string][]int{}
	for i, o := range in.objects {
		if len(custom) == 0 || !o.RollsOut() {
			continue
		}
		var rules []kube.Map
		for _, binding := range in.bindings[accountOf(o)] {
			rules = append(rules, in.rulesOf(in.objects[binding])...)
		}
		if controls(rules, "*", "*") {
			admins[o.Namespace] = append(admins[o.Namespace], i)
		}
		for _, kind := range custom {
			if controls(rules, kind.Group, in.plural(kind)) {
				controlled[kind] = true
				for _, resource := range in.byKind[kind] {
					in.edge(resource, i, Preferred)
				}
			}
		}
	}
	// Some operators ask for every right and name none. A shared namespace is the only sign of what they serve.
	for _, kind := range custom {
		if _, defined := in.definitions[kind]; defined && !controlled[kind] {
			for _, resource := range in.byKind[kind] {
				in.prefer(resource, admins[in.objects[resource].Namespace])
			}
		}
	}
}

// controls needs the group by name: a role that may do anything says nothing of what it serves.
func controls(rules []kube.Map, group, plural string) bool {
	watches, changes := false, false
	for _, rule := range rules {
		if !slices.Contains(rule.Strings("apiGroups"), group) {
			continue
		}
		resources, verbs := rule.Strings("resources"), rule.Strings("verbs")
		whole := covers(resources, plural)
		part := slices.Contains(resources, plural+"/status") || slices.Contains(resources, plural+"/finalizers")
		watches = watches || whole && covers(verbs, "watch")
		changes = changes || (whole || part) && (covers(verbs, "update") || covers(verbs, "patch"))
	}
	return watches && changes
}
