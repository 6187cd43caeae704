package chart_test

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/chart"
	"github.com/fluxstack/fluxstack/internal/input/remote"
)

// folder is the files of a chart, or of several, by their paths.
type folder map[string]string

func chartYAML(name, version string) string {
	return fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version)
}

// app is a chart with one template.
func app(template string) folder {
	return folder{"app/Chart.yaml": chartYAML("app", "1.0.0"), "app/templates/all.yaml": template}
}

func (f folder) with(name, content string) folder {
	f[name] = content
	return f
}

// library reads charts from the folder, and keeps its lock file in dir.
func (f folder) library(dir string) chart.Library {
	store := remote.NewStore(dir)
	store.Log = io.Discard
	return chart.Library{Store: store, Read: func(name string) (map[string][]byte, error) {
		files := map[string][]byte{}
		for path, content := range f {
			if inner, isInside := strings.CutPrefix(path+"/", filepath.ToSlash(name)+"/"); isInside {
				files[strings.TrimSuffix(inner, "/")] = []byte(content)
			}
		}
		return files, nil
	}}
}

var local = chart.Reference{Chart: "app", Local: true}

func render(library chart.Library, reference chart.Reference, settings chart.Settings) ([]chart.Object, error) {
	loaded, err := library.Load(reference)
	if err != nil {
		return nil, err
	}
	settings.Name, settings.Namespace = "shop", "apps"
	return loaded.Render(settings)
}

func (f folder) render(t *testing.T, values map[string]any) ([]chart.Object, error) {
	return render(f.library(t.TempDir()), local, chart.Settings{Values: values})
}

func configMap(name, data string) string {
	return "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  " + data + "\n"
}

func hook(kind, name, events, weight string) string {
	const format = "---\n{apiVersion: v1, kind: %s, " +
		"metadata: {name: %s, annotations: {helm.sh/hook: %q, helm.sh/hook-weight: %q}}}\n"
	return fmt.Sprintf(format, kind, name, events, weight)
}

func names(objects []chart.Object) string {
	var all []string
	for _, o := range objects {
		all = append(all, o.Name)
	}
	return strings.Join(all, " ")
}

func TestObjectsComeInHelmsOrder(t *testing.T) {
	objects, err := app(
		hook("Job", "migrate", "pre-upgrade,post-install", "")+hook("Job", "late", "post-upgrade", "10")+
			hook("Job", "b", "Pre-Install, post-install", "x")+hook("ServiceAccount", "b", "pre-install", "0")+
			hook("Job", "a", "pre-upgrade", "")+hook("Job", "z", "pre-install", "-5")+configMap("main", "a: b")+
			hook("Pod", "test", "test", "")+hook("Job", "gone", "pre-delete,post-rollback", ""),
	).with("app/crds/a.yaml", configMap("crd", "a: b")).with("app/crds/again.yaml", configMap("crd", "a: c")).render(t, nil)
	testkit.OK(t, err)
	testkit.Equal(t, names(objects), "crd z a b b main migrate late")
	testkit.Equal(t, objects[0].Body.String("data", "a"), "b")
	testkit.Equal(t, []string{objects[3].Kind, objects[4].Kind}, []string{"ServiceAccount", "Job"})
	testkit.Equal(t, []bool{objects[1].RunsOnUpgrade(), objects[2].RunsOnUpgrade()}, []bool{false, true})
}

func TestRenderedTextIsLiteral(t *testing.T) {
	const text = "${TfToken[TOKEN.0]} ${name}"
	objects, err := app(configMap("a", "own: "+text+"\n  given: {{ .Values.v | quote }}\n  size: '{{ len .Values.v }}'")).
		with("app/crds/a.yaml", configMap("crd", "own: "+text)).render(t, map[string]any{"v": expr.Literal(text)})
	testkit.OK(t, err)
	testkit.Equal(t, objects[0].Body.String("data", "own"), expr.Literal(text))
	testkit.Equal(t, objects[1].Body.StringMap("data"), map[string]string{
		"own": expr.Literal(text), "given": expr.Literal(text), "size": strconv.Itoa(len(text)),
	})
}

func TestStacksShareOneLoadAndOneRendering(t *testing.T) {
	library := app(configMap("a", "v: {{ .Values.v }}")).library(t.TempDir())
	reads, read := 0, library.Read
	library.Read = func(name string) (map[string][]byte, error) {
		reads++
		return read(name)
	}
	with := func(value string) *chart.Object {
		objects, err := render(library, local, chart.Settings{Values: map[string]any{"v": value}})
		testkit.OK(t, err)
		return &objects[0]
	}
	first, other, same := with("a"), with("b"), with("a")
	testkit.Equal(t, []any{reads, first == same, other.Body.String("data", "v")}, []any{1, true, "b"})
}

func TestOneRenderingLeavesNoTraceInTheNext(t *testing.T) {
	library := app(`{{ $_ := set .Values.seen .Values.key 1 }}`+configMap("a", "v: {{ keys .Values.seen | join `-` }}")).
		with("app/values.yaml", "seen: {}").with("app/charts/db/Chart.yaml", chartYAML("db", "1.0.0")).
		with("app/charts/db/templates/a.yaml", configMap("{{ .Chart.Name }}", "a: b")).
		with("app/Chart.yaml", chartYAML("app", "1.0.0")+"dependencies: [{name: db, version: 1.x, alias: main, condition: use}]").
		library(t.TempDir())
	for key, want := range map[string]string{"k1": "a", "k2": "main a", "k3": "main a"} {
		objects, err := render(library, local, chart.Settings{Values: map[string]any{"key": key, "use": want != "a"}})
		testkit.OK(t, err)
		testkit.Equal(t, names(objects), want)
		testkit.Equal(t, objects[len(objects)-1].Body.String("data", "v"), key)
	}
}

func TestFaultsNameTheChartsFile(t *testing.T) {
	const helper = "{{ define `h` }}\n\n{{ .Values.a.b }}{{ end }}"
	described := func(more string) folder { return app("").with("app/Chart.yaml", chartYAML("app", "1.0.0")+more) }
	for want, files := range map[string]folder{
		"app/templates/all.yaml:2: give a host":        app("\n{{ required `give a host` .Values.host }}"),
		"all.yaml:1: is not a valid template: func":    app("{{ oops }}"),
		"app/templates/_h.tpl:3: at <.Values.a.b>":     app("{{ include `h` . }}").with("app/templates/_h.tpl", helper),
		"app/templates/all.yaml: does not render":      app("a: b: c"),
		"app/templates/NOTES.txt:1: bad":               app("").with("app/templates/NOTES.txt", "{{ fail `bad` }}"),
		"app is not a chart that Helm can load":        app("").with("app/Chart.yaml", "name: app"),
		"app/values.schema.json: ":                     app("").with("app/values.schema.json", "{"),
		"is a library chart":                           described("type: library"),
		"kubeVersion: is 1.36.0, and the chart needs":  described("kubeVersion: <1.20"),
		"app/Chart.yaml: the dependency db: it is not": described("dependencies: [{name: db}]"),
		"app depends on itself":                        described("dependencies: [{name: app, repository: 'file://../app'}]"),
	} {
		_, err := files.render(t, nil)
		testkit.Refused(t, err, want)
	}
}

func TestAChartSavedOnWindowsRendersTheSame(t *testing.T) {
	files := app(configMap("a", "v: {{ .Values.v }}")).with("app/values.yaml", "v: café\n")
	for name, content := range files {
		encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
		saved, err := encoder.String(strings.ReplaceAll(content, "\n", "\r\n"))
		testkit.OK(t, err)
		files[name] = saved
	}
	objects, err := files.render(t, nil)
	testkit.OK(t, err)
	testkit.Equal(t, objects[0].Body.String("data", "v"), "café")
	_, err = files.with("app/values.yaml", "a: b\nv: caf\xe9").render(t, nil)
	testkit.Refused(t, err, "app/values.yaml:2: is not UTF-8")
	_, err = files.with("app/values.yaml", "a: b\nv: a: b").render(t, nil)
	testkit.Refused(t, err, "app/values.yaml:2: ")
}

func TestAFieldIsFoundInItsTemplate(t *testing.T) {
	objects, err := app("{{/* a comment */}}\n"+configMap("a", "{{- if true }}\n  key: b\n  {{- end }}")).render(t, nil)
	testkit.OK(t, err)
	testkit.Equal(t, objects[0].Locate().String(), "app/templates/all.yaml:4")
	testkit.Equal(t, objects[0].Locate("data", "key").String(), "app/templates/all.yaml:9")
}

func TestTheSchemaJudgesAllButWhatTerraformGives(t *testing.T) {
	const schema = `{"additionalProperties": false, "properties": {"db": {}, "global": {}, "replicas": {"type": "integer"},
		"mode": {"enum": ["a"]},
		"tls": {"oneOf": [{"type": "null"}, {"properties": {"port": {"type": "integer"}}, "type": "object"}]}}}`
	files := app(configMap("a", "a: '{{ .Values.replicas }} {{ .Values.mode }} {{ .Values.tls.port }}'")).
		with("app/values.schema.json", schema).
		with("app/charts/db/Chart.yaml", chartYAML("db", "1.0.0")).with("app/charts/db/values.schema.json", schema)
	_, err := files.render(t, map[string]any{"replicas": number, "mode": text, "tls": map[string]any{"port": number}})
	testkit.OK(t, err)
	_, err = files.render(t, map[string]any{"replicas": "two", "mdoe": text, "db": map[string]any{"mode": "b"}})
	testkit.Refused(t, err, "values.replicas: got string, want integer, says app/values.schema.json", "'mdoe' not allowed",
		"values.db.mode: value must be 'a', says app/charts/db/values.schema.json")
}

// refusals lists what the objects hold that cannot be applied.
func refusals(objects []chart.Object) string {
	var lines []string
	for _, o := range objects {
		for _, refusal := range chart.Refusals(o.Body) {
			if o.Unsettled {
				lines = append(lines, strings.Join(refusal.Path, ".")+": "+refusal.Reason)
			}
		}
	}
	return strings.Join(lines, "\n")
}

func TestWhatDiffersBetweenRenderingsIsMarked(t *testing.T) {
	for _, call := range []string{
		"randAlphaNum 12", "randNumeric 1", "randInt 0 2", "now | date `2006`", "now | date `15`", "uuidv4",
		"(genPrivateKey `ed25519`) | b64enc", "randAlpha 8 | sha256sum",
	} {
		objects, err := app(configMap("a", "steady: b\n  v: '{{ "+call+" }}'")).render(t, nil)
		testkit.OK(t, err)
		testkit.Contains(t, refusals(objects), "data.v: differs each time", "filter.exclude")
		testkit.Equal(t, objects[0].Body.String("data", "steady"), "b")
	}
	objects, err := app(configMap("a-{{ randAlpha 5 | lower }}", "a: b")).render(t, nil)
	testkit.OK(t, err)
	testkit.Contains(t, refusals(objects), "the object's name differs", "calls randAlpha")
	_, err = app("{{ if eq (randInt 0 2) 1 }}\n"+configMap("a", "a: b")+"{{ end }}").render(t, nil)
	testkit.Refused(t, err, "the number of objects differs")
}

func TestChanceThatReachesNoObjectIsAllowed(t *testing.T) {
	objects, err := app(configMap("a", "v: {{ .Values.password | default (randAlpha 8) }}")+
		hook("Pod", "test-{{ randAlpha 5 | lower }}", "test", "")).render(t, map[string]any{"password": "given"})
	testkit.OK(t, err)
	testkit.Equal(t, []string{names(objects), refusals(objects)}, []string{"a", ""})
}

func TestASubchartNamedCRDsMayHoldBinaryFiles(t *testing.T) {
	objects, err := app("").with("app/charts/crds/Chart.yaml", chartYAML("crds", "1.0.0")).
		with("app/charts/crds/files/all.bz2", "\xff\x00\x80").with("app/crds/diagram.png", "\x89PNG").
		with("app/charts/crds/templates/a.yaml", configMap("a", `v: {{ .Files.Get "files/all.bz2" | b64enc }}`)).render(t, nil)
	testkit.OK(t, err)
	testkit.Equal(t, objects[0].Body.String("data", "v"), "/wCA")
}

func TestListsAreOpenedAtAnyDepth(t *testing.T) {
	objects, err := app(`{apiVersion: v1, kind: List, items: [
  {apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: a}}]}]}`).render(t, nil)
	testkit.OK(t, err)
	testkit.Equal(t, objects[0].String(), "ConfigMap a")
}

func TestASchemaMayNotReferToAFile(t *testing.T) {
	_, err := app("").with("app/values.schema.json", `{"$ref": "other.json"}`).render(t, nil)
	testkit.Refused(t, err, "may refer only to itself and to the web")
}
