//go:build cluster

package e2e

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
)

// builtinCensusKinds includes pods and ReplicaSets, so that a restart shows as a changed uid.
const builtinCensusKinds = "namespaces,crds,configmaps,secrets,services,pvc,deployments,replicasets,statefulsets,jobs,pods"

// census holds objects by "Kind namespace/name".
type census map[string]unstructured.Unstructured

func (p *project) takeCensus(kinds string) census {
	p.Helper()
	var list unstructured.UnstructuredList
	p.ok(list.UnmarshalJSON([]byte(p.kubectl("get", kinds, "--all-namespaces", "-o", "json"))))
	objects := census{}
	for _, object := range list.Items {
		objects[object.GetKind()+" "+object.GetNamespace()+"/"+object.GetName()] = object
	}
	return objects
}

// without leaves out the objects whose key holds one of the fragments.
func (c census) without(fragments ...string) census {
	rest := maps.Clone(c)
	maps.DeleteFunc(rest, func(key string, _ unstructured.Unstructured) bool {
		return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(key, fragment) })
	})
	return rest
}

// declared leaves out what the engines keep for themselves.
func (c census) declared() census {
	return c.without("/sh.helm.release.", "/fluxstack-record-", "/fluxstack-job-")
}

// expectSameObjects requires the same names, uids and Secret values, and no pod more or less.
func (p *project) expectSameObjects(before, after census) {
	p.Helper()
	for key, was := range before {
		now, exists := after[key]
		switch {
		case !exists:
			p.Errorf("%s is gone", key)
		case now.GetUID() != was.GetUID():
			p.Errorf("%s was deleted and made again", key)
		case was.GetKind() == "Secret" && !maps.Equal(encodedValues(was), encodedValues(now)):
			p.Errorf("the values of %s changed", key)
		}
	}
	for key := range after {
		if _, existed := before[key]; !existed {
			p.Errorf("%s is new", key)
		}
	}
	if p.Failed() {
		p.FailNow()
	}
}

func encodedValues(secret unstructured.Unstructured) map[string]string {
	values, _, _ := unstructured.NestedStringMap(secret.Object, "data")
	return values
}

// expectOnlyReleases requires that Helm knows just these releases, and that the record has gone.
func (p *project) expectOnlyReleases(want ...string) {
	p.Helper()
	var releases []string
	for key, secret := range p.takeCensus("secrets") {
		if strings.HasPrefix(secret.GetName(), "fluxstack-record-") {
			p.Errorf("%s is still in the cluster", key)
		}
		if labels := secret.GetLabels(); labels["owner"] == "helm" {
			releases = append(releases, labels["name"])
		}
	}
	slices.Sort(releases)
	if releases = slices.Compact(releases); !slices.Equal(releases, want) {
		p.Errorf("Helm has the releases %v, want %v", releases, want)
	}
}

// expectOnlyOurManager requires that no registry provider still owns a field.
func (p *project) expectOnlyOurManager(objects ...string) {
	p.Helper()
	for _, object := range objects {
		kind, name, _ := strings.Cut(object, " ")
		live := p.get(object)
		managers := p.kubectl("get", kind, live.GetName(), "-n", live.GetNamespace(), "-o",
			"jsonpath={.metadata.managedFields[*].manager}")
		others := slices.DeleteFunc(strings.Fields(managers), func(manager string) bool {
			return strings.Contains(manager, "controller")
		})
		if !slices.Equal(others, []string{"fluxstack"}) {
			p.Errorf("%s %s has the managers %s", kind, name, managers)
		}
	}
}

// runWorkloadsCountingJobs returns a check of how many pods of a Job have run.
func (p *project) runWorkloadsCountingJobs() (expectRuns func(job string, want int)) {
	var mutex sync.Mutex
	runs := map[string]int{}
	p.cluster.RunWorkloads(p.Context(), kube.Workloads{OnJob: func(pod *corev1.Pod) {
		mutex.Lock()
		defer mutex.Unlock()
		runs[pod.Labels["job-name"]]++
	}})
	return func(job string, want int) {
		p.Helper()
		// No engine waits for every Job, and a self-deleting one would be in a census.
		p.eventually("the Job "+job+" has deleted itself", func() bool {
			return p.find("job "+job) == nil && p.kubectl("get", "pods", "-l", "job-name="+job, "-o", "name") == ""
		})
		mutex.Lock()
		defer mutex.Unlock()
		if runs[job] != want {
			p.Fatalf("the Job %s ran %d times, want %d", job, runs[job], want)
		}
	}
}

// expectRefused requires that an apply fails in its plan, and writes neither state nor any object.
func (p *project) expectRefused(cause string) {
	p.Helper()
	// The kubernetes backend keeps state in a Secret.
	const kinds = "configmaps,secrets"
	before := p.takeCensus(kinds)
	state := p.resourcesInState()
	p.applyFails(cause)
	after := p.takeCensus(kinds)
	p.expectSameObjects(before, after)
	for key, was := range before {
		if now := after[key]; now.GetResourceVersion() != was.GetResourceVersion() {
			p.Fatalf("the refused apply wrote %s", key)
		}
	}
	if !reflect.DeepEqual(p.resourcesInState(), state) {
		p.Fatal("the refused apply changed state")
	}
}

// resourcesInState leaves out the results of checks, whose order differs each time that state is written.
func (p *project) resourcesInState() []any {
	p.Helper()
	var state struct{ Resources []any }
	p.ok(json.Unmarshal([]byte(p.state()), &state))
	return state.Resources
}
