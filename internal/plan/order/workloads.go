package order

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// need is an object that a pod refers to.
type need struct {
	id       kube.ID
	optional bool
	// isRead says that containers get its data, as files or variables.
	isRead bool
}

func accountOf(workload *kube.Object) kube.ID {
	pod := workload.PodTemplate().Map("spec")
	name := cmp.Or(pod.String("serviceAccountName"), pod.String("serviceAccount"), "default")
	return kube.ServiceAccount.Named(workload.Namespace, name)
}

func needsOf(workload *kube.Object) []need {
	pod := workload.PodTemplate().Map("spec")
	needs := []need{{id: accountOf(workload)}}
	refer := func(kind kube.GroupKind, reference kube.Map, nameField string, isRead bool) {
		namespace := workload.Namespace
		if kind.BuiltinScope() == kube.ClusterScoped {
			namespace = ""
		}
		if name := reference.String(nameField); name != "" {
			needs = append(needs, need{kind.Named(namespace, name), reference["optional"] == true, isRead})
		}
	}
	add := func(kind kube.GroupKind, reference kube.Map, nameField string) {
		refer(kind, reference, nameField, false)
	}
	read := func(kind kube.GroupKind, reference kube.Map, nameField string) {
		refer(kind, reference, nameField, true)
	}
	add(kube.PriorityClass, pod, "priorityClassName")
	add(kube.RuntimeClass, pod, "runtimeClassName")
	for _, secret := range pod.Maps("imagePullSecrets") {
		add(kube.Secret, secret, "name")
	}
	for _, claim := range workload.Body.Maps("spec", "volumeClaimTemplates") {
		add(kube.StorageClass, claim.Map("spec"), "storageClassName")
	}
	for _, volume := range pod.Maps("volumes") {
		read(kube.ConfigMap, volume.Map("configMap"), "name")
		read(kube.Secret, volume.Map("secret"), "secretName")
		add(kube.Secret, volume.Map("csi", "nodePublishSecretRef"), "name")
		add(kube.VolumeClaim, volume.Map("persistentVolumeClaim"), "claimName")
		for _, source := range volume.Maps("projected", "sources") {
			read(kube.ConfigMap, source.Map("configMap"), "name")
			read(kube.Secret, source.Map("secret"), "name")
		}
	}
	for _, container := range append(pod.Maps("initContainers"), pod.Maps("containers")...) {
		for _, source := range container.Maps("envFrom") {
			read(kube.ConfigMap, source.Map("configMapRef"), "name")
			read(kube.Secret, source.Map("secretRef"), "name")
		}
		for _, variable := range container.Maps("env") {
			read(kube.ConfigMap, variable.Map("valueFrom", "configMapKeyRef"), "name")
			read(kube.Secret, variable.Map("valueFrom", "secretKeyRef"), "name")
		}
	}
	return needs
}

// workloads puts everything a pod needs before its workload. A rollout wait holds one of Terraform's ten
// slots, so whatever might unblock it must not be left queueing behind it.
func (in *inference) workloads() {
	services := in.indexServices()
	limits, jobs := in.byNamespace(kube.LimitRange), in.byNamespace(kube.Job)
	var mentions map[kube.ID][]int
	for i, o := range in.objects {
		if !o.RunsPods() {
			continue
		}
		before := func(targets []int, strength Strength) {
			for _, target := range targets {
				in.edge(i, target, strength)
			}
			in.prerequisites[i] = append(in.prerequisites[i], targets...)
		}
		for _, need := range needsOf(o) {
			target, found := in.find(need.id)
			if found && need.isRead {
				in.Reads[i] = append(in.Reads[i], target)
			}
			switch {
			case found && need.optional:
				before([]int{target}, Preferred)
			case found:
				before([]int{target}, Required)
			case !need.optional && o.RollsOut() && (need.id.GroupKind == kube.Secret || need.id.GroupKind == kube.ConfigMap):
				// Nothing here declares it, so a Job or a custom resource that names it may make it.
				in.undeclared = append(in.undeclared, undeclared{i, need.id})
				if mentions == nil {
					mentions = in.indexMentions()
				}
				mentioning := mentions[kube.ID{Namespace: o.Namespace, Name: need.id.Name}]
				for _, maker := range slices.Concat(jobs[o.Namespace], mentioning) {
					in.edge(i, maker, Preferred)
				}
			}
		}
		before(in.bindings[accountOf(o)], Preferred)
		before(limits[o.Namespace], Preferred)
		if o.RollsOut() {
			selecting := services.selecting(o)
			before(selecting, Preferred)
			for _, service := range selecting {
				in.backends[service] = append(in.backends[service], i)
			}
		}
	}
}

func (in *inference) byNamespace(kind kube.GroupKind) map[string][]int {
	index := map[string][]int{}
	for _, i := range in.byKind[kind] {
		index[in.objects[i].Namespace] = append(index[in.objects[i].Namespace], i)
	}
	return index
}

// indexMentions finds custom resources by their namespace and by any name they hold.
func (in *inference) indexMentions() map[kube.ID][]int {
	index := map[kube.ID][]int{}
	for i, o := range in.objects {
		if o.Builtin() {
			continue
		}
		jsondata.AnyString([]any{o.Name, o.Body["spec"]}, func(text string) bool {
			id := kube.ID{Namespace: o.Namespace, Name: text}
			index[id] = append(index[id], i)
			return false
		})
	}
	return index
}

// serviceIndex finds Services by selector without trying each against every workload.
type serviceIndex struct {
	// keyLists holds the distinct lists of selector keys in each namespace.
	keyLists   map[string][][]string
	bySelector map[string][]int
}

func selectorText(namespace string, keys []string, labels kube.Map) string {
	var text strings.Builder
	text.WriteString(namespace)
	for _, key := range keys {
		text.WriteString("\x00" + key + "\x00" + labels.String(key))
	}
	return text.String()
}

func (in *inference) indexServices() serviceIndex {
	index := serviceIndex{keyLists: map[string][][]string{}, bySelector: map[string][]int{}}
	seen := map[string]bool{}
	for _, i := range in.byKind[kube.Service] {
		service := in.objects[i]
		selector := service.Body.Map("spec", "selector")
		if len(selector) == 0 {
			continue
		}
		keys := slices.Sorted(maps.Keys(selector))
		if shape := selectorText(service.Namespace, keys, nil); !seen[shape] {
			seen[shape] = true
			index.keyLists[service.Namespace] = append(index.keyLists[service.Namespace], keys)
		}
		text := selectorText(service.Namespace, keys, selector)
		index.bySelector[text] = append(index.bySelector[text], i)
	}
	return index
}

func (index serviceIndex) selecting(workload *kube.Object) (services []int) {
	labels := workload.PodTemplate().Map("metadata", "labels")
	for _, keys := range index.keyLists[workload.Namespace] {
		services = append(services, index.bySelector[selectorText(workload.Namespace, keys, labels)]...)
	}
	return services
}
