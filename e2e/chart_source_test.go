//go:build cluster

package e2e

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
)

// annotated takes the YAML of an object whose metadata is on one line.
func annotated(object, annotations string) string {
	return strings.Replace(object, "metadata: {", "metadata: {annotations: {"+annotations+"}, ", 1)
}

func TestAChartsHooksRunInOrderAndAgainOnAChange(t *testing.T) {
	p := newProject(t, "terraform")
	// Each hook notes what it finds in the ConfigMap.
	ran := make(chan string, 100)
	p.cluster.RunWorkloads(p.Context(), kube.Workloads{OnJob: func(pod *corev1.Pod) {
		value, _ := p.cluster.Kubectl("get", "configmap", "shop", "-n", "apps", "--ignore-not-found",
			"-o", "jsonpath={.data.value}")
		ran <- pod.Labels["job-name"] + ":" + strings.TrimSpace(value)
	}})
	expectRuns := func(want ...string) {
		t.Helper()
		var got []string
		for len(ran) > 0 {
			got = append(got, <-ran)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("the hooks ran as %v, want %v", got, want)
		}
	}
	p.chartOf("chart", "1.0.0",
		configMapYAML("{{ .Release.Name }}", "{{ .Values.host }}"),
		"apiVersion: v1\nkind: Secret\nmetadata: {name: login}\ndata: {password: {{ .Values.password | b64enc | quote }}}",
		workloadYAML("Deployment", "web", "1", "replicas: {{ .Values.replicas }},", ""),
		annotated(jobYAML("a-migrate", "1", ""), `helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "2"`),
		annotated(jobYAML("b-seed", "1", ""), `helm.sh/hook: pre-install, helm.sh/hook-weight: "1"`),
		annotated(jobYAML("check", "1", "ttlSecondsAfterFinished: 0,"), `helm.sh/hook: "post-install,post-upgrade"`),
		annotated(jobYAML("test", "crash", ""), "helm.sh/hook: test"))
	p.write("chart/crds/gears.yaml", gearCRD("size"))
	p.setenv("TF_VAR_host", "one")
	p.setenv("TF_VAR_replicas", "2")
	p.setenv("TF_VAR_password", "chart-source-password")
	p.synth(`manifests:
  shop:
    sources:
    - chart: {chart: chart, namespace: apps, values: {host: "${host}", replicas: "${replicas}", password: "${password}"}}
    vars:
      host: {variable: host}
      replicas: {variable: replicas, type: number}
      password: {variable: password, sensitive: true}`)
	p.converge()
	expectRuns("b-seed:", "a-migrate:", "check:one")
	p.expectField("deployment apps/web", "2", "spec", "replicas")
	p.expectField("secret apps/login", base64.StdEncoding.EncodeToString([]byte("chart-source-password")), "data", "password")
	p.expectUnseen("chart-source-password")

	p.setenv("TF_VAR_host", "two")
	p.write("chart/crds/gears.yaml", gearCRD("size", "colour"))
	p.resynth()
	p.converge()
	expectRuns("a-migrate:one", "check:two")
	p.kubectlApply(gearYAML("colour: red"))
}

func TestAReleaseBecomesAChartSourceWithNoObjectReplaced(t *testing.T) {
	p := newProject(t, "tofu")
	p.runWorkloads()
	labelled := "{{ .Release.Name }}, labels: {app.kubernetes.io/managed-by: {{ .Release.Service }} }"
	kept := annotated(configMapYAML("kept", "1"), "helm.sh/resource-policy: keep")
	staying := inOneFile(configMapYAML(labelled, "{{ .Values.size }}"), serviceYAML("{port: 53}"), gearYAML("size: s"),
		workloadYAML("Deployment", "web", "1", "", ""), annotated(configMapYAML("farewell", "1"), "helm.sh/hook: pre-delete"),
		"apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: hunter2}")
	p.chartOf("chart", "1.0.0", staying, kept, configMapYAML("dropped", "1"))
	p.write("chart/crds/gears.yaml", gearCRD("size"))
	const settings = "{chart: chart, namespace: apps, values: {size: big}}"
	p.synth("releases: {shop: %s}", settings)
	p.apply()
	same := p.watch("namespace apps", "configmap apps/shop", "configmap apps/kept", "service apps/dns", "secret apps/login",
		"deployment apps/web", "gear apps/first", "customresourcedefinition gears.example.com")

	p.synth("manifests: {shop: {sources: [{chart: %s}]}}", settings)
	p.converge()
	same()
	p.expectGone("secret apps/sh.helm.release.v1.shop.v1", "configmap apps/farewell")
	p.expectField("configmap apps/shop", "Helm", "metadata", "labels", "app.kubernetes.io/managed-by")
	p.get("configmap apps/dropped")

	p.chartOf("chart", "1.0.1", staying)
	p.write("chart/crds/gears.yaml", gearCRD("size"))
	p.resynth()
	p.converge()
	same()
	p.expectGone("configmap apps/dropped")
}
