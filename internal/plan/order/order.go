// Package order works out, from the objects of one cluster alone, which must wait for which.
package order

import (
	"cmp"
	"maps"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Strength says how much an edge matters.
type Strength int

const (
	// Preferred edges avoid retries and stalls, and give way where they would close a cycle.
	Preferred Strength = iota
	// Required edges lead to something the object cannot work without.
	Required
	// Declared edges were written by the user, and ask for the target to be ready.
	Declared
)

// Edge says that object From waits for object To. Both are indexes into the input.
type Edge struct {
	From, To int
	Strength Strength
}

// Result is what Infer found.
type Result struct {
	Edges []Edge
	// Awaited marks the CRDs, Jobs and APIServices whose readiness another object needs.
	Awaited map[int]bool
	// Autoscaled marks the workloads whose replicas an autoscaler may change.
	Autoscaled map[int]bool
	// Tiers gives each aggregated ClusterRole a higher number than the roles that it gathers. Other objects have 0.
	Tiers map[int]int
	// Reads lists, for each workload, the ConfigMaps and Secrets whose data its containers get.
	Reads map[int][]int
}

type inference struct {
	Result
	objects  []*kube.Object
	byID     map[kube.ID]int
	byKind   map[kube.GroupKind][]int
	problems problem.List

	definitions map[kube.GroupKind]int
	// bindings lists the role bindings of each ServiceAccount.
	bindings map[kube.ID][]int
	// gathered lists the ClusterRoles whose rules the cluster copies into each aggregated one.
	gathered map[int][]int
	// backends lists the workloads behind each Service.
	backends map[int][]int
	// prerequisites lists what each workload's pods need before they start.
	prerequisites map[int][]int
	undeclared    []undeclared
}

// Infer finds the edges between objects. hooks[i], where it is given, is the place of objects[i] in its chart.
func Infer(objects []*kube.Object, hooks ...*apply.Hook) (Result, error) {
	in := &inference{
		Result: Result{
			Awaited: map[int]bool{}, Autoscaled: map[int]bool{}, Tiers: map[int]int{}, Reads: map[int][]int{},
		},
		objects:       objects,
		byID:          make(map[kube.ID]int, len(objects)),
		byKind:        map[kube.GroupKind][]int{},
		definitions:   map[kube.GroupKind]int{},
		bindings:      map[kube.ID][]int{},
		gathered:      map[int][]int{},
		backends:      map[int][]int{},
		prerequisites: map[int][]int{},
	}
	for i, o := range objects {
		in.byID[o.Key()] = i
		in.byKind[o.GroupKind] = append(in.byKind[o.GroupKind], i)
		if o.GroupKind == kube.Definition {
			in.definitions[o.Defines()] = i
		}
	}
	in.makers()
	in.aggregatedRoles()
	for i := range objects {
		in.references(i)
		in.declared(i)
	}
	in.workloads()
	in.webhooks()
	in.aggregatedAPIs()
	in.controllers()
	in.offspring()
	in.hooks(hooks)
	return in.Result, in.problems.Err()
}

// makers lets an object stand for what it fills, so that readers wait for it. What it fills, if declared, comes first.
func (in *inference) makers() {
	makers := map[kube.ID]int{}
	for i, o := range in.objects {
		for _, id := range o.Makes {
			in.link(i, id, Required)
			makers[id.Key()] = i
		}
	}
	maps.Copy(in.byID, makers)
}

func (in *inference) edge(from, to int, strength Strength) {
	if from != to {
		in.Edges = append(in.Edges, Edge{From: from, To: to, Strength: strength})
	}
}

func (in *inference) find(id kube.ID) (int, bool) {
	i, found := in.byID[id.Key()]
	return i, found
}

func (in *inference) link(from int, to kube.ID, strength Strength) {
	if target, found := in.find(to); found {
		in.edge(from, target, strength)
	}
}

// references follows the fields in which one object names another.
func (in *inference) references(i int) {
	o := in.objects[i]
	if o.Namespace != "" {
		in.link(i, kube.Namespace.Named("", o.Namespace), Required)
	}
	if definition, found := in.definitions[o.GroupKind]; found {
		in.edge(i, definition, Required)
		in.Awaited[definition] = true
	}
	for _, id := range o.Needs {
		in.link(i, id, Required)
	}
	switch o.GroupKind {
	case kube.RoleBinding, kube.ClusterRoleBinding:
		in.link(i, boundRole(o), Required)
		for _, subject := range o.Body.Maps("subjects") {
			if subject.String("kind") == kube.ServiceAccount.Kind {
				account := kube.ServiceAccount.Named(cmp.Or(subject.String("namespace"), o.Namespace), subject.String("name"))
				in.bindings[account] = append(in.bindings[account], i)
			}
		}
	case kube.Secret:
		in.link(i, kube.ServiceAccount.Named(o.Namespace, o.Annotation("kubernetes.io/service-account.name")), Required)
	case kube.VolumeClaim:
		in.link(i, kube.StorageClass.Named("", o.Body.String("spec", "storageClassName")), Required)
		in.link(i, kube.Volume.Named("", o.Body.String("spec", "volumeName")), Required)
	case kube.Ingress:
		in.link(i, kube.IngressClass.Named("", o.Body.String("spec", "ingressClassName")), Preferred)
	case kube.AdmissionBinding:
		in.link(i, kube.AdmissionPolicy.Named("", o.Body.String("spec", "policyName")), Required)
	case kube.Autoscaler:
		target := o.Body.Map("spec", "scaleTargetRef")
		kind := kube.GroupKind{Group: kube.Deployment.Group, Kind: target.String("kind")}
		if workload, found := in.find(kind.Named(o.Namespace, target.String("name"))); found {
			in.Autoscaled[workload] = true
		}
	}
}

const dependsOnAnnotation = "config.kubernetes.io/depends-on"

func (in *inference) declared(i int) {
	o := in.objects[i]
	for reference := range strings.SplitSeq(o.Annotation(dependsOnAnnotation), ",") {
		var id kube.ID
		reference = strings.TrimSpace(reference)
		switch parts := strings.Split(reference, "/"); {
		case reference == "":
			continue
		case len(parts) == 3:
			id = kube.GroupKind{Group: parts[0], Kind: parts[1]}.Named("", parts[2])
		case len(parts) == 5 && parts[1] == "namespaces":
			id = kube.GroupKind{Group: parts[0], Kind: parts[3]}.Named(parts[2], parts[4])
		default:
			in.problems = append(in.problems, o.Problem(
				"%s has %q; write GROUP/namespaces/NAMESPACE/KIND/NAME or GROUP/KIND/NAME", dependsOnAnnotation, reference))
			continue
		}
		target, found := in.find(id)
		if !found {
			in.problems = append(in.problems, o.Problem("%s names %s, which is not in this stack", dependsOnAnnotation, id))
			continue
		}
		in.edge(i, target, Declared)
		in.Awaited[target] = true
	}
}
