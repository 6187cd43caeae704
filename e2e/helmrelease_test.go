//go:build cluster

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

func (p *project) writeChart(label string) {
	p.write("chart/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.2.3\n")
	p.write("chart/templates/app.yaml", fmt.Sprintf(`apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}, labels: {chart: %s}}
data: {values: {{ toJson .Values | quote }}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-hook, annotations: {helm.sh/hook: post-install}}
`, label))
}

func TestChartsInstallFromAFolderARepositoryAndARegistry(t *testing.T) {
	onEither(t, func(p *project) {
		helm := must(tools.Path("helm"))
		p.writeChart("first")
		repository := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(p.dir, "repository"))))
		p.Cleanup(repository.Close)
		p.run(helm, "package", "chart", "-d", "repository")
		p.run(helm, "repo", "index", "repository")
		registry := p.startRegistry()
		registry.push("charts/app", "1.2.3", "application/vnd.cncf.helm.config.v1+json",
			`{"apiVersion":"v2","name":"app","version":"1.2.3"}`, "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
			filepath.Join(p.dir, "repository/app-1.2.3.tgz"))

		p.write("values.yaml", "\ufeffa: from-file\r\nnested: {b: from-file, c: from-file}\r\n")
		p.synth(`releases:
  local: {chart: ./chart, namespace: apps, valuesFiles: [values.yaml], values: {nested: {c: "${x}, {{ y }}", d: 1.5}}, atomic: true, timeout: 1m}
  archive: {chart: repository/app-1.2.3.tgz, hooks: false}
  published: {repository: %q, chart: app, version: 1.2.3, namespace: shared, dependsOn: [releases.local]}
  pushed: {chart: "oci://%s/charts/app", version: 1.2.3, namespace: shared, createNamespace: false}
secrets:
  early: {namespace: apps, data: {a: b}}`, repository.URL, registry.host)
		p.converge()
		p.expectField("configmap apps/local", `{"a":"from-file","nested":{"b":"from-file","c":"${x}, {{ y }}","d":1.5}}`,
			"data", "values")
		p.watch("configmap apps/local-hook", "configmap archive", "configmap shared/published", "configmap shared/pushed",
			"secret apps/early")
		p.expectGone("configmap archive-hook")

		p.writeChart("second")
		p.resynth()
		p.planShows("helm_release.main_release_apps_local_")
		p.converge()
		p.expectField("configmap apps/local", "second", "metadata", "labels", "chart")
		p.destroy()
		p.expectGone("configmap apps/local", "configmap shared/pushed")
		p.get("namespace apps")
	})
}

func TestAFailedFirstInstallCanBeTriedAgain(t *testing.T) {
	p := newProject(t, "terraform")
	p.writeChart("'not a label'")
	p.synth("releases:\n  app: {chart: ./chart}")
	p.applyFails("Invalid value")
	p.writeChart("fine")
	p.resynth()
	p.converge()
	p.get("configmap app")
}

func TestRemovingTheLastValueRemovesItFromTheRelease(t *testing.T) {
	p := newProject(t, "terraform")
	p.writeChart("fine")
	p.synth("releases:\n  app: {chart: ./chart, values: {debug: true}}")
	p.apply()
	p.synth("releases:\n  app: {chart: ./chart}")
	p.converge()
	p.expectField("configmap app", "{}", "data", "values")
}
