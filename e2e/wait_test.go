//go:build cluster

package e2e

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/tfrun"
)

func workload(kind, spec, image string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: %s
metadata: {name: web}
spec:
  %s
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: %q}]}
`, kind, spec, image)
}

func job(name, spec, command string) string {
	return fmt.Sprintf("apiVersion: batch/v1\nkind: Job\nmetadata: {name: %s}\nspec:\n  %s\n  template: {spec: {restartPolicy: Never, containers: [{name: run, image: busybox, command: [%s]}]}}\n",
		name, spec, command)
}

func TestAnApplyWaitsForTheNewRolloutAndNotForASettledOne(t *testing.T) {
	t.Parallel()
	type rollout struct{ engine, kind, spec string }
	usual := []rollout{
		{"native", "Deployment", "replicas: 3"}, {"native", "StatefulSet", "replicas: 2"},
		{"kubectl", "Deployment", ""}, {"kubectl", "DaemonSet", ""}, {"kubectl", "StatefulSet", "replicas: 2"},
		{"helm", "Deployment", "replicas: 3"}, {"kubernetes", "Deployment", "replicas: 3"}, {"kubernetes", "DaemonSet", ""},
	}
	further := []rollout{{"native", "DaemonSet", ""}, {"kubectl", "Deployment", "replicas: 3"}, {"kubectl", "StatefulSet", ""}}
	for _, c := range matrix(usual, further...) {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			p := newProject(t, "terraform")
			var held atomic.Bool
			p.cluster.RunWorkloads(p.Context(), kube.Workloads{Hold: func(*corev1.Pod) bool { return held.Load() }})
			object := c.kind + " web"
			if c.engine != "kubernetes" {
				p.kubectlApply(workload(c.kind, c.spec, "web:1"))
				p.kubectl("rollout", "status", c.kind+"/web")
			}
			p.write("web.yaml", workload(c.kind, c.spec, "web:1"))
			p.synth("manifests:\n  web: {sources: [web.yaml], engine: %s}", c.engine)
			p.apply()

			held.Store(true)
			p.write("web.yaml", workload(c.kind, c.spec, "web:2"))
			p.resynth()
			result := p.applyInBackground()
			p.eventually("the update arrives", func() bool {
				return strings.Contains(p.field(object, "spec", "template"), "web:2")
			})
			p.expectStillApplying(result)
			held.Store(false)
			p.ok(<-result)
			p.expectNoChanges()
		})
	}
}

func TestEngineKubernetesRollsOutAnImageFromAVariableAndAddsNoAnnotation(t *testing.T) {
	p := newProject(t, "tofu")
	p.runWorkloads()
	p.write("web.yaml", workload("Deployment", "", "web:${tag}"))
	p.synth("manifests:\n  web: {sources: [web.yaml], engine: kubernetes, vars: {tag: {variable: tag}}}")
	for _, tag := range []string{"1", "2"} {
		p.setenv("TF_VAR_tag", tag)
		p.converge()
		p.expectField("deployment web", "map[deployment.kubernetes.io/revision:"+tag+"]", "metadata", "annotations")
	}
}

func TestRulesWaitForConditionsAndFieldsUpToTheirTimeout(t *testing.T) {
	t.Parallel()
	t.Run("native", func(t *testing.T) { awaitKettle(newProject(t, "terraform")) })
	t.Run("kubectl", func(t *testing.T) { awaitKettle(newKubectlProject(t, "terraform")) })
}

func awaitKettle(p *project) {
	p.write("set.yaml", documents(kettleDefinition, kettle("v1", 1)))
	const stack = "manifests:\n  set:\n    sources: [set.yaml]\n    rules: [{match: {kind: Kettle}, conditions: [Boiling], fields: {status.degrees: 100}, timeout: %s}]"
	p.synth(stack, "1s")
	p.applyFails(waitRanOut(p.engine))

	expectSame := p.watch("kettle blue")
	p.synth(stack, "2m")
	result := p.applyInBackground()
	p.kubectl("patch", "kettle", "blue", "--type=merge", "-p", `{"status":{"conditions":[{"type":"Boiling","status":"True"}]}}`)
	p.expectStillApplying(result)
	p.kubectl("patch", "kettle", "blue", "--type=merge", "-p", `{"status":{"degrees":100}}`)
	p.ok(<-result)
	p.expectNoChanges()
	expectSame()
}

func TestReplicasLeftToAnAutoscalerSurviveAnUpdate(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"native", "kubectl", "helm"} {
		t.Run(engine, func(t *testing.T) {
			p := newProject(t, "terraform")
			p.runWorkloads()
			p.write("web.yaml", workload("Deployment", "replicas: 2", "web:1"))
			p.synth("manifests:\n  web: {sources: [web.yaml], engine: %s, rules: [{leaveFields: [spec.replicas]}]}", engine)
			p.apply()
			p.kubectl("scale", "deployment/web", "--replicas=12")
			p.expectNoChanges()
			p.write("web.yaml", workload("Deployment", "replicas: 2", "web:2"))
			p.resynth()
			p.converge()
			p.expectField("deployment web", "12", "spec", "replicas")
		})
	}
}

func TestASelfDeletingJobRunsOnceForEachVersionOfIt(t *testing.T) {
	onEitherAndOnKubectl(t, "terraform", func(p *project) {
		var runs sync.Map
		count := func() (total int) {
			runs.Range(func(any, any) bool { total++; return true })
			return total
		}
		p.cluster.RunWorkloads(p.Context(), kube.Workloads{OnJob: func(pod *corev1.Pod) { runs.Store(pod.UID, true) }})
		for _, step := range []struct {
			command, value string
			want           int
		}{{"first", "1", 1}, {"first", "2", 1}, {"second", "2", 2}} {
			p.write("set.yaml", documents(job("once", "ttlSecondsAfterFinished: 0", step.command), configMap("a", step.value)))
			p.synth("manifests:\n  set: {sources: [set.yaml]}")
			p.apply()
			p.eventually("the Job has run and gone", func() bool { return count() >= step.want && p.find("job once") == nil })
			if p.expectNoChanges(); count() != step.want {
				p.Fatalf("after %+v the Job has run %d times", step, count())
			}
		}
	})
}

func TestDependsOnHoldsAcrossSetsAndByAnnotation(t *testing.T) {
	onEitherAndOnKubectl(t, "tofu", func(p *project) {
		var held atomic.Bool
		held.Store(true)
		p.cluster.RunWorkloads(p.Context(), kube.Workloads{Hold: func(*corev1.Pod) bool { return held.Load() }})
		p.write("first.yaml", workload("Deployment", "", "web:1"))
		p.write("second.yaml", configMap("after-set", "1"))
		p.write("third.yaml", documents(job("migrate", "", "migrate"),
			"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: after-job, annotations: {config.kubernetes.io/depends-on: batch/namespaces/default/Job/migrate}}\n"))
		p.synth(`manifests:
  first: {sources: [first.yaml]}
  second: {sources: [second.yaml], engine: helm, dependsOn: [manifests.first]}
  third: {sources: [third.yaml]}`)
		result := p.applyInBackground()
		p.eventually("the first objects arrive", func() bool {
			return p.find("deployment web") != nil && p.find("job migrate") != nil
		})
		p.expectStillApplying(result)
		p.expectGone("configmap after-set", "configmap after-job")
		held.Store(false)
		p.ok(<-result)
		p.watch("configmap after-set", "configmap after-job")
	})
}

func TestAFailedFirstWaitDoesNotCostAnAdoptedWorkload(t *testing.T) {
	t.Parallel()
	type adopted struct{ engine, kind string }
	usual := []adopted{{"native", "DaemonSet"}, {"kubectl", "StatefulSet"}, {"kubectl", "Deployment"}, {"helm", "DaemonSet"}}
	further := []adopted{{"kubectl", "DaemonSet"}, {"native", "Deployment"}, {"helm", "Deployment"}}
	for n, c := range matrix(usual, further...) {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			p := newProject(t, tfrun.CLIs[n%2])
			p.kubectlApply(workload(c.kind, "", "web:1"))
			expectSame := p.watch(c.kind + " web")
			p.write("web.yaml", workload(c.kind, "", "web:1"))
			const stack = "manifests:\n  web: {sources: [web.yaml], engine: %s, rules: [{timeout: %s}]}"
			p.synth(stack, c.engine, "1s")
			p.applyFails(waitRanOut(c.engine))

			p.synth(stack, c.engine, "2m")
			result := p.applyInBackground()
			p.expectStillApplying(result)
			p.runWorkloads()
			p.ok(<-result)
			p.expectNoChanges()
			expectSame()
		})
	}
}

func TestEveryApplyFailsUntilAnUpdateHasRolledOut(t *testing.T) {
	t.Parallel()
	for n, c := range []struct{ engine, rule, lastTimeout string }{
		// On engine kubectl, only a kept object needs a timeout for this.
		{"kubectl", "keep: false", "0s"}, {"kubectl", "keep: true", "2m"}, {"helm", "keep: false", "0s"},
		{"native", "keep: false", "0s"},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			p := newProject(t, tfrun.CLIs[n%2])
			var held atomic.Bool
			p.cluster.RunWorkloads(p.Context(), kube.Workloads{Hold: func(*corev1.Pod) bool { return held.Load() }})
			deploy := func(image, timeout string) {
				p.write("web.yaml", workload("Deployment", "", image))
				p.synth("manifests:\n  web: {sources: [web.yaml], engine: %s, timeout: %s, rules: [{%s}]}", c.engine,
					timeout, c.rule)
			}
			deploy("web:1", "2m")
			p.apply()
			expectSame := p.watch("deployment web")

			held.Store(true)
			deploy("web:2", "2s")
			p.applyFails(waitRanOut(c.engine))
			p.applyFails(waitRanOut(c.engine))

			held.Store(false)
			deploy("web:2", c.lastTimeout)
			p.converge()
			if c.engine != "helm" {
				// Until the edit has rolled out, the pod of web:2 is still there and an apply has nothing to wait for.
				p.kubectl("set", "image", "deployment/web", "web=web:edited")
				p.kubectl("rollout", "status", "deployment/web")
				held.Store(true)
				result := p.applyInBackground()
				p.eventually("the edit is undone", func() bool {
					return strings.Contains(p.field("deployment web", "spec", "template"), "web:2")
				})
				p.expectStillApplying(result)
				held.Store(false)
				p.ok(<-result)
			}
			expectSame()
		})
	}
}
