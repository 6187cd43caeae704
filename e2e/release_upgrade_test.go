//go:build cluster

package e2e

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

func TestReleasesOfTheFormerProgramAreTakenOnWithNoUpgrade(t *testing.T) {
	p := newProject(t, "terraform")
	repository := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(p.dir, "repository"))))
	p.Cleanup(repository.Close)
	templates := []string{configMapYAML("{{ .Release.Name }}", "{{ .Values.key }}"),
		"{{ if .Values.broken }}\n" + rejectedYAML + "\n{{ end }}"}
	p.chartOf("chart", "1.0.0", templates...)
	p.write("chart/templates/NOTES.txt", "Printed by {{ .Release.Name }}")
	p.helm("package", "chart", "-d", "repository")
	p.helm("repo", "index", "repository")
	const releases = `releases:
  local: {chart: chart, %s}
  archive: {chart: repository/chart-1.0.0.tgz}
  published: {repository: %q, chart: chart, version: 1.0.0}`
	p.describe(releases, "", repository.URL)
	p.applyFormerProgram()

	p.resynth()
	p.converge()
	p.expectGone("secret sh.helm.release.v1.local.v2", "secret sh.helm.release.v1.archive.v2",
		"secret sh.helm.release.v1.published.v2")
	p.apply("-refresh-only")
	if strings.Contains(p.state(), "Printed by") {
		p.Error("state still holds the notes of a chart")
	}

	// Until an upgrade succeeds, the helm provider would copy this release's values into state.
	p.setenv("TF_VAR_key", "first-secret")
	p.synth(releases, "values: {broken: true}, secretValues: {key: {variable: key}}", repository.URL)
	p.applyFails("Invalid value")
	p.applyFails("Invalid value")
	if strings.Contains(p.state()+p.printed.String(), "first-secret") {
		p.Error("state or a plan holds the secret value")
	}
	p.synth(releases, "secretValues: {key: {variable: key}}", repository.URL)
	p.converge()
	p.expectField("configmap local", "first-secret", "data", "value")

	// Helm stores a published chart's notes with a failed upgrade too.
	p.synth("releases:\n  published: {repository: %q, chart: chart, version: 1.0.0, values: {broken: true}}", repository.URL)
	p.applyFails("Invalid value")
	if strings.Contains(p.plan().Text, "Printed by") {
		p.Error("the plan prints the notes of a chart")
	}
}
