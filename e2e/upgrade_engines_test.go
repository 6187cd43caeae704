//go:build cluster

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// engineSet is a set whose objects are named after an engine. Its workloads leave much to the server's defaults.
const engineSet = `apiVersion: v1
kind: Namespace
metadata:
  name: ENGINE
  labels: {dropped: soon} # dropped
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: ENGINE}
data:
  stays: here
  dropped: soon # dropped
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: ENGINE}
spec:
  type: NodePort
  selector: {app: web}
  ports:
  - {name: http, port: 80}
  - {name: dropped, port: 81} # dropped
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: ENGINE
  labels: {dropped: soon} # dropped
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web, ports: [{containerPort: 80}]}]}
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: ENGINE}
stringData: {password: engine-password}
`

var registryEngines = []string{"kubectl", "kubernetes", "helm"}

func TestASetGoesFromEachRegistryEngineToNativeAndBack(t *testing.T) {
	onEither(t, func(p *project) {
		p.runWorkloads()
		writeSets := func(leftOut ...string) {
			for _, engine := range registryEngines {
				p.write(engine+".yaml", strings.ReplaceAll(withoutLines(engineSet, leftOut...), "ENGINE", engine))
			}
		}
		describe := func(kubectl, kubernetes, helm string) {
			p.describe(`manifests:
  kubectl: {sources: [kubectl.yaml], %s}
  kubernetes: {sources: [kubernetes.yaml], %s}
  helm: {sources: [helm.yaml], %s}`, kubectl, kubernetes, helm)
		}
		writeSets()
		describe("", "engine: kubernetes", "engine: helm")
		p.applyFormerProgram()
		before := p.takeCensus(builtinCensusKinds).declared()
		change := func(kubectl, kubernetes, helm string) {
			p.Helper()
			describe(kubectl, kubernetes, helm)
			p.resynth()
			p.converge()
			p.expectSameObjects(before, p.takeCensus(builtinCensusKinds).declared())
		}

		describe("", "", "")
		p.resynth()
		p.expectRefused("apply once with handOver: true")
		change("", "", "engine: helm, handOver: true")
		change("", "", "")

		writeSets("dropped")
		change("", "", "")
		p.expectOnlyReleases()
		for _, engine := range registryEngines {
			for _, object := range []string{"namespace " + engine, "configmap " + engine + "/settings", "service " + engine + "/web", "deployment " + engine + "/web"} {
				live := p.get(object)
				live.SetManagedFields(nil)
				if text := fmt.Sprint(live.Object); strings.Contains(text, "dropped") || strings.Contains(text, "meta.helm.sh") {
					p.Errorf("%s still has a dropped field, or Helm's mark: %s", object, text)
				}
			}
		}

		const adoptSecrets = ", rules: [{match: {kind: Secret}, adopt: true}]"
		describe("", "engine: kubernetes"+adoptSecrets, "")
		p.resynth()
		p.expectRefused("give it a rule with adopt: true")
		change("engine: kubectl"+adoptSecrets, "engine: kubernetes, rules: [{adopt: true}]", "engine: helm"+adoptSecrets)
		p.expectUnseen("engine-password")
	})
}

func TestEngineNativeRunsAJobOnlyIfEngineKubectlLastRanAnotherVersion(t *testing.T) {
	p := newProject(t, "tofu")
	expectRuns := p.runWorkloadsCountingJobs()
	p.write("set.yaml", job("once", "ttlSecondsAfterFinished: 0", `"${version}"`))
	for _, step := range []struct {
		engine, version string
		runs            int
	}{{"kubectl", "first", 1}, {"native", "second", 2}, {"kubectl", "third <&> é", 3}, {"native", "third <&> é", 3}} {
		p.setenv("TF_VAR_job_version", step.version)
		p.synth("manifests:\n  set: {sources: [set.yaml], engine: %s, vars: {version: {variable: job_version}}}", step.engine)
		p.apply()
		expectRuns("once", step.runs)
	}
	p.expectOnlyReleases()
}
