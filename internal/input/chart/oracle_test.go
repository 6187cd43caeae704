//go:build cluster

package chart_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/chart"
	"github.com/fluxstack/fluxstack/internal/input/helmtext"
)

// helmTemplate returns what Helm renders of a folder, less the hooks that belong to no install or upgrade.
func helmTemplate(t *testing.T, dir string, args ...string) map[kube.ID]kube.Map {
	labtest.Require(t, "helm")
	program, err := tools.Path("helm")
	testkit.OK(t, err)
	args = append([]string{"template", "shop", dir, "--namespace", "apps", "--include-crds"}, args...)
	command := exec.CommandContext(t.Context(), program, args...)
	command.Env, command.Stderr = tools.Env(t.TempDir()), t.Output()
	output, err := command.Output()
	testkit.OK(t, err)
	bodies, err := helmtext.Objects(output)
	testkit.OK(t, err)
	objects := map[kube.ID]kube.Map{}
	for _, body := range bodies {
		o := kube.NewObject(body, problem.Position{})
		if events := o.Annotation("helm.sh/hook"); events == "" || regexp.MustCompile("install|upgrade").MatchString(events) {
			objects[o.ID] = body
		}
	}
	return objects
}

func bodies(objects []chart.Object) map[kube.ID]kube.Map {
	byID := map[kube.ID]kube.Map{}
	for _, o := range objects {
		byID[o.ID] = o.Body
	}
	return byID
}

func TestAChartRendersAsWithHelmTemplate(t *testing.T) {
	files := folder{
		"app/Chart.yaml": chartYAML("app", "1.0.0") + `appVersion: "1.10"
dependencies:
- {name: db, version: 1.x, alias: main, import-values: [{child: shared, parent: imported}]}
- {name: db, version: 1.x, alias: replica, condition: replica.enabled}
- {name: db, version: 1.x, alias: spare, tags: [extras]}`,
		"app/values.yaml": "\ufeffglobal: {zone: a}\r\nbig: 1\r\ngone: {a: b}\r\nlist: [1, 2]\r\n" +
			"tags: {extras: false}\r\nreplica: {enabled: false}",
		"app/files/motd":          "on\n",
		"app/crds/a.yaml":         configMap("crd", "a: '{{ .Release.Name }}'"),
		"app/templates/_a.tpl":    `{{ define "name" }}{{ .Release.Name }}-{{ .Chart.Name }}{{ end }}`,
		"app/templates/NOTES.txt": "not: yaml: {{ .Release.Name }}",
		"app/templates/list.yaml": "{apiVersion: v1, kind: List, " +
			"items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: item}}]}",
		"app/templates/hooks.yaml": hook("Job", "before", "pre-install", "1") + hook("Pod", "test", "test", ""),
		"app/templates/all.yaml": "# only a comment\n" + configMap(`{{ include "name" . }}`, `twice: 1
  twice: 2
  old: yes
  big: '{{ .Values.big }}'
  values: {{ toJson .Values | quote }}
  release: {{ toJson .Release | quote }}
  version: {{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.Minor }} {{ .Chart.AppVersion }}
  apis: {{ .Capabilities.APIVersions | sortAlpha | join " " | quote }}
  found: {{ lookup "v1" "Secret" "apps" "db" | toJson | quote }}
  file: {{ .Files.Get "files/motd" | quote }}
  tpl: {{ tpl "{{ .Template.Name }}" . }}`),
		"app/charts/db/Chart.yaml":       chartYAML("db", "1.2.0"),
		"app/charts/db/values.yaml":      "shared: {port: 5432}",
		"app/charts/db/templates/a.yaml": configMap(`{{ include "name" . }}`, "zone: {{ .Values.global.zone }}"),
	}
	values := map[string]any{
		"big": int64(12345678), "gone": nil, "list": []any{"x"}, "replica": map[string]any{"enabled": true},
		"global": map[string]any{"zone": "b"},
	}
	dir := testkit.Dir(t, files.with("values.json", expr.JSON(values)))
	for flags, settings := range map[string]chart.Settings{
		"":                                       {},
		"--values=" + dir + "/values.json":       {Values: values},
		"--kube-version=1.31.2-eks -aacme.io/v1": {KubeVersion: "1.31.2-eks", APIVersions: []string{"acme.io/v1"}},
	} {
		objects, err := render(files.library(t.TempDir()), local, settings)
		testkit.OK(t, err)
		testkit.Equal(t, bodies(objects), helmTemplate(t, filepath.Join(dir, "app"), strings.Fields(flags)...))
	}
}
