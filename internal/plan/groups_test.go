package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/plan/graph"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// randomStack has units that each hold a ConfigMap or a resource of another provider, and wait for earlier ones.
func randomStack(random *rand.Rand, unitPrefix string) *Stack {
	stack := emptyStack()
	for i := range 10 {
		name := fmt.Sprint("n", i)
		u := addUnit(stack, unitPrefix+name)
		for _, earlier := range stack.Units[1 : i+1] {
			if random.IntN(4) == 0 {
				u.WaitsFor = append(u.WaitsFor, earlier)
			}
		}
		if i > 0 && random.IntN(3) == 0 {
			u.Terraform.Add(name, &tf.Trigger{})
		} else {
			body := kube.Map{"apiVersion": "v1", "kind": "ConfigMap"}.With(name, "metadata", "name")
			u.Objects = []apply.Object{{Object: kube.NewObject(body, problem.Position{}), Options: &apply.Options{}}}
		}
	}
	return stack
}

// terraformView is the dependencies that Terraform would find in a stack.
type terraformView struct {
	waitsFor map[string][]string
	// addressOf gives the resource of each unit.
	addressOf map[*Unit]string
}

func viewOf(assembled *Assembly) terraformView {
	view := terraformView{map[string][]string{}, map[*Unit]string{}}
	for _, r := range assembled.Document.Resources {
		view.waitsFor[r.Address()] = r.Block.Common().DependsOn
	}
	gates := assembled.Gates()
	for _, step := range assembled.Steps {
		if step.Resource != nil {
			view.addressOf[step.Units[0]] = step.Address()
		} else if gates[step.Units[0].Name] != nil {
			for _, first := range step.WaitsFor {
				view.waitsFor[step.Address()] = append(view.waitsFor[step.Address()], first.Address())
			}
		}
	}
	return view
}

func (v terraformView) reaches(from, to string) bool {
	return slices.ContainsFunc(v.waitsFor[from], func(next string) bool { return next == to || v.reaches(next, to) })
}

func (v terraformView) hasCycle() bool {
	addresses := slices.Sorted(maps.Keys(v.waitsFor))
	g := graph.New(len(addresses))
	for i, address := range addresses {
		for _, first := range v.waitsFor[address] {
			if first == address {
				return true
			}
			if j := slices.Index(addresses, first); j >= 0 {
				g.Add(i, j, true)
			}
		}
	}
	_, cycles := g.Solve()
	return cycles != nil
}

func objectsOf(t *testing.T, assembled *Assembly) map[string]*wire.Object {
	var file wire.File
	testkit.OK(t, json.Unmarshal(assembled.Document.Files["fluxstack/main"+tfdoc.ObjectsSuffix].Content, &file))
	objects := map[string]*wire.Object{}
	for _, o := range slices.Concat(slices.Collect(maps.Values(file.Groups))...) {
		objects[o.ID().Name] = o
	}
	return objects
}

func TestGroupsKeepEveryWaitAndAddNoneOnAnotherResource(t *testing.T) {
	random := testkit.Random()
	for range 300 {
		stack := randomStack(random, "")
		assembled, err := stack.Assemble()
		testkit.OK(t, err)
		view, objects := viewOf(assembled), objectsOf(t, assembled)
		if view.hasCycle() {
			t.Fatalf("Terraform would find a cycle in %v", view.waitsFor)
		}
		for _, later := range stack.Units[1:] {
			for _, earlier := range stack.Units[1:] {
				from, to := view.addressOf[later], view.addressOf[earlier]
				must, does := later != earlier && later.reaches(earlier, map[*Unit]bool{}), view.reaches(from, to)
				if from == to && later != earlier {
					does = slices.ContainsFunc(objects[earlier.Name].Gates, func(gate string) bool {
						return slices.Contains(objects[later.Name].After, gate)
					})
				}
				amongGroups := from != to && strings.HasPrefix(from, tf.Native) && strings.HasPrefix(to, tf.Native)
				if must && !does || !must && does && !amongGroups {
					t.Fatalf("%s (%s) waits for %s (%s): %t, want %t", later.Name, from, earlier.Name, to, does, must)
				}
			}
		}
	}
}

func TestRenamingConstructsMovesNoObject(t *testing.T) {
	for seed := range uint64(50) {
		addresses := func(prefix string) []string {
			assembled, err := randomStack(rand.New(rand.NewPCG(seed, 0)), prefix).Assemble()
			testkit.OK(t, err)
			var list []string
			for _, step := range assembled.Steps {
				if step.grouped {
					list = append(list, step.String()+" "+step.Address())
				}
			}
			return list
		}
		testkit.Equal(t, addresses("renamed_"), addresses(""))
	}
}

// The workload may need what the late object makes, and would then wait for ever in the Namespace's group.
func TestANamespaceThatALateObjectNeedsIsNotGroupedWithAWorkload(t *testing.T) {
	stack := emptyStack()
	add := func(name string, body kube.Map, waitsFor ...*Unit) *Unit {
		u := addUnit(stack, name)
		u.WaitsFor = waitsFor
		u.Objects = []apply.Object{{Object: kube.NewObject(body.With(name, "metadata", "name"), problem.Position{}),
			Options: &apply.Options{Namespace: "apps"}}}
		return u
	}
	operator := addUnit(stack, "operator")
	operator.Terraform.Add("operator", &tf.Trigger{})
	add("apps", kube.Map{"apiVersion": "v1", "kind": "Namespace"})
	workload := add("web", kube.Map{"apiVersion": "apps/v1", "kind": "Deployment"})
	late := add("late", kube.Map{"apiVersion": "v1", "kind": "ConfigMap"}, operator)
	assembled, err := stack.Assemble()
	testkit.OK(t, err)
	view := viewOf(assembled)
	testkit.Equal(t, view.reaches(view.addressOf[late], view.addressOf[workload]), false)
}
