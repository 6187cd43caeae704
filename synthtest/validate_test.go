//go:build cluster

package synthtest_test

import (
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/lab/tfrun"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestValidateFailsOnlyOnWhatTheProviderRefuses(t *testing.T) {
	labtest.Require(t, tfrun.CLIs...)
	for _, variable := range tools.Env(t.TempDir()) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	validate := func(engine manifestset.Engine, resourceType string, override map[string]any) string {
		return failures(t, func(t testing.TB) {
			synthtest.Synth(t, constructtest.Of(manifestset.New).Fill(manifestset.Config{
				Engine:    engine,
				Sources:   []manifestset.Source{{Inline: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"}},
				Overrides: map[string]map[string]any{resourceType: override},
			})).Validate()
		})
	}
	for _, cli := range tfrun.CLIs {
		t.Setenv("TERRAFORM_BINARY_NAME", cli)
		testkit.Equal(t, validate(manifestset.Kubectl, "kubectl_manifest", map[string]any{"force_new": true}), "")
		testkit.Equal(t, validate(manifestset.Native, "fluxstack_objects", map[string]any{"name": "other"}), "")
		refusal := validate(manifestset.Native, "fluxstack_objects", map[string]any{"no_such_argument": true})
		testkit.Contains(t, refusal, "fails validate", "no_such_argument")
	}
}
