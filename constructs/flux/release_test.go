package flux_test

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/constructs/flux"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

// exists follows our values through the chart's own. An empty map there takes any keys.
func exists(t *testing.T, path string, ours, charts map[string]any) {
	for key, set := range ours {
		theirs, known := charts[key]
		if !known {
			t.Errorf("the chart has no value %s%s", path, key)
		}
		inner, _ := set.(map[string]any)
		if below, _ := theirs.(map[string]any); len(below) > 0 {
			exists(t, path+key+".", inner, below)
		}
	}
}

func TestEveryValueThatWeSetExistsInItsChart(t *testing.T) {
	kept := overridden
	kept.Teardown = false
	kept.WorkloadIdentity = identities
	// Chart 2.18.4 differs from it only in the images' tags.
	for file, built := range map[string]*synthtest.Stack{
		"flux2-2.18.3": construct.Synth(t, kept), "flux-1.13.3": v1.Synth(t, flux.V1Config{URL: repository}),
	} {
		var charts map[string]any
		testkit.OK(t, yaml.Unmarshal([]byte(testkit.Read(t, labtest.Shared(t, "chart-values/"+file+".values.yaml"))), &charts))
		var view struct {
			Resource struct {
				Releases map[string]struct {
					Repository string
					Values     []map[string]any
				} `json:"helm_release"`
			}
		}
		testkit.OK(t, yaml.Unmarshal([]byte(built.YAML()), &view))
		checked := 0
		for _, release := range view.Resource.Releases {
			if release.Repository != "" {
				exists(t, file+": ", release.Values[0], charts)
				checked++
			}
		}
		testkit.Equal(t, checked, 1)
	}
}
