package stacks_test

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

const (
	inlineSecret = `sources: [{inline: "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: b}}"}]`
	inlineConfig = `sources: [{inline: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"}]`
	// registryState is a local state in which each registry provider has a resource.
	registryState = `{"resources": [{"provider": "provider[\"host/alekc/kubectl\"].main"}, {"provider": "provider[\"host/hashicorp/kubernetes\"].main"}]}`
)

// synthesisError synthesizes one stack, over registryState.
func synthesisError(t *testing.T, cluster, constructs string) error {
	project, err := load(t, "stacks:\n  a:\n    cluster: {context: c, "+cluster+"}\n    "+constructs)
	testkit.OK(t, err)
	testkit.Write(t, "terraform.a.tfstate", registryState)
	return synthtest.Error(func(stack cdktf.TerraformStack) error {
		_, err := project.Build(cdktf.App_Of(stack))
		return err
	})
}

func TestAKeyOfEngineKubectlIsRefusedOnNativeWithItsFix(t *testing.T) {
	const (
		noSuchResource = "engine native has no such resource, so remove it or set cluster.engine: kubectl"
		otherProvider  = "does not reach engine native, the default; remove it, repeat it under overrides.fluxstack, or set engine: kubectl"
	)
	for name, c := range map[string]struct{ cluster, constructs, fix string }{
		"adopt": {"", "manifests: {s: {" + inlineSecret + ", rules: [{adopt: true}]}}", "adopt: is for the registry engines; remove it"},

		"a set's overrides":    {"", "manifests: {s: {" + inlineConfig + ", overrides: {kubectl_manifest: {force_new: true}}}}", noSuchResource},
		"a Secret's overrides": {"", "secrets: {s: {data: {a: b}, overrides: {kubernetes_secret_v1: {wait_for_service_account_token: false}}}}", noSuchResource},
		"a run's overrides":    {"", "terraformRuns: {r: {module: {inline: '# empty'}, overrides: {kubectl_manifest: {force_new: true}}}}", noSuchResource},
		"Flux's overrides":     {"", "flux: {url: 'https://example.com/fleet', overrides: {kubectl_manifest: {force_new: true}}}", noSuchResource},
		"overrides of a Job's release": {"", `manifests: {s: {overrides: {helm_release: {timeout: 60}}, sources: [{inline: "{apiVersion: batch/v1, kind: Job, metadata: {name: a},` +
			` spec: {ttlSecondsAfterFinished: 0, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}"}]}}`, noSuchResource},

		"the kubectl provider":    {"overrides: {kubectl: {insecure: true}}, ", "manifests: {s: {" + inlineConfig + "}}", otherProvider},
		"the kubernetes provider": {"overrides: {kubernetes: {insecure: true}}, ", "secrets: {s: {data: {a: b}}}", otherProvider},
		"recordNamespace":         {"recordNamespace: ops, ", "secrets: {s: {data: {a: b}}}", "recordNamespace: is for the registry engines; remove it"},
	} {
		t.Run(name, func(t *testing.T) {
			testkit.Refused(t, synthesisError(t, c.cluster, c.constructs), "fluxstack.yaml:", c.fix)
			testkit.OK(t, synthesisError(t, c.cluster+"engine: kubectl", c.constructs))
		})
	}
}

func TestAClustersKeysForTheRegistryEnginesStayWhileTheyServe(t *testing.T) {
	for name, c := range map[string]struct{ cluster, constructs string }{
		"a set of engine kubectl": {"overrides: {kubectl: {insecure: true}}", "manifests: {s: {" + inlineConfig + ", engine: kubectl}}"},
		"a set of engine helm":    {"recordNamespace: ops", "manifests: {s: {" + inlineConfig + ", engine: helm}, t: {" + inlineSecret + "}}"},
		"the last bundle leaving": {"recordNamespace: ops, keepProviders: [bundles]", "manifests: {s: {" + inlineConfig + "}}"},
		"the apply that upgrades": {"overrides: {kubectl: {insecure: true}, fluxstack: {insecure: true}}", "manifests: {s: {" + inlineConfig + "}}"},
	} {
		t.Run(name, func(t *testing.T) { testkit.OK(t, synthesisError(t, c.cluster, c.constructs)) })
	}
}

func TestAFileWithWatchSchemasOpensOnEveryEngine(t *testing.T) {
	for _, engine := range []string{"native", "kubectl", "helm", "kubernetes"} {
		testkit.OK(t, synthesisError(t, "", "manifests: {s: {"+inlineConfig+", watchSchemas: true, engine: "+engine+"}}"))
	}
}
