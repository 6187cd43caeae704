package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

// denseStack has ConfigMaps named late that each need all those named early, and one named own of their number.
func denseStack(t *testing.T, name apply.Engine) *Assembly {
	stack := emptyStack()
	u := addUnit(stack, "set")
	add := func(prefix string, number int, needs ...kube.ID) kube.ID {
		body := kube.Map{"apiVersion": "v1", "kind": "ConfigMap"}.With(fmt.Sprint(prefix, number), "metadata", "name")
		o := apply.Object{Object: kube.NewObject(body, problem.Position{}), Options: &apply.Options{Engine: name}}
		o.Needs = needs
		u.Objects = append(u.Objects, o)
		return o.ID
	}
	var early []kube.ID
	for i := range many {
		early = append(early, add("early", i))
	}
	for i := range many {
		add("late", i, append(slices.Clip(early), add("own", i))...)
	}
	assembled, err := stack.Assemble()
	testkit.OK(t, err)
	return assembled
}

func TestWhatManyObjectsWaitForIsWrittenOnceForOurProvider(t *testing.T) {
	objects := objectsOf(t, denseStack(t, apply.Native))
	shared := objects["early0"].Gates
	testkit.Equal(t, len(shared), 1)
	for i := range many {
		testkit.Equal(t, objects[fmt.Sprint("early", i)].Gates, shared)
		testkit.Equal(t, objects[fmt.Sprint("own", i)].Gates, nil)
		testkit.Equal(t, objects[fmt.Sprint("late", i)].After, []string{fmt.Sprint("ConfigMap default/own", i), shared[0]})
	}
}

func TestWhatManyResourcesWaitForIsWrittenOnceForTerraform(t *testing.T) {
	document, late := denseStack(t, apply.Kubectl).Document, 0
	for _, r := range document.Resources {
		if dependsOn := r.Block.Common().DependsOn; strings.Contains(r.Name, "_late") {
			late++
			testkit.Equal(t, len(dependsOn), 2)
			testkit.Contains(t, dependsOn[0], "_own")
			testkit.Equal(t, len(document.Locals[strings.TrimPrefix(dependsOn[1], "local.")].([]string)), many)
		}
	}
	testkit.Equal(t, late, many)
}

func TestAnObjectsCRDStaysAmongItsOwnEdges(t *testing.T) {
	stack := emptyStack()
	manifests := []string{definition}
	var early []kube.ID
	for i := range many {
		manifests = append(manifests,
			strings.Replace(configMap, "name: a", fmt.Sprint("name: early", i), 1),
			strings.Replace(kettle, "name: a", fmt.Sprint("name: late", i), 1))
		early = append(early, kube.ConfigMap.Named(kube.DefaultNamespace, fmt.Sprint("early", i)))
	}
	u := addSet(t, stack, "set", "", manifests...)
	for i := range many {
		u.Objects[2*i+2].Needs = early
	}
	objects := objectsOf(t, assemble(t, stack))
	testkit.Equal(t, objects["late0"].After, append([]string{objects["kettles.example.com"].Key}, objects["early0"].Gates...))
}
