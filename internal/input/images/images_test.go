package images

import (
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/enginetest"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

// table takes keys and replacements in turn.
func table(t *testing.T, entries ...string) *Table {
	var made Table
	for pair := range slices.Chunk(entries, 2) {
		testkit.OK(t, made.Add(pair[0], pair[0], pair[1]))
	}
	return &made
}

func rewritten(made *Table, image string) string {
	containers := []any{map[string]any{"image": image}}
	pod := &kube.Object{ID: kube.Pod.Named("", "a"), Body: kube.Map{}.With(containers, "spec", "containers")}
	return made.Rewrite(pod).Maps("spec", "containers")[0].String("image")
}

func TestAnImageTakesItsLongestPrefix(t *testing.T) {
	deferred, token := expr.Ref("var.a"), "${TfToken[a:b.1]}"
	for _, c := range [][]string{
		{"registry.k8s.io/a/b:1@sha256:ab", "m.dev/k8s/a/b:1@sha256:ab", "registry.k8s.io", "m.dev/k8s"},
		{"quay.io/a/b:1", "long.dev/b:1", "quay.io/a/", "long.dev/", "quay.io", "short.dev"},
		{"quay.io/a/b:1", "long.dev/b:1", "quay.io", "short.dev", "quay.io/a", "long.dev"},
		{"quay.io/ab/c:1", "quay.io/ab/c:1", "quay.io/a", "m.dev"},
		{"quay.io:5000/a", "quay.io:5000/a", "quay.io", "m.dev"},
		{"localhost:5000/a:1", "registry:5001/a:1", "localhost:5000", "registry:5001"},
		{"quay.io/a/b:1", "m.dev:5000/b:1", "quay.io/a", "m.dev:5000"},

		{"nginx:1", "m.dev/hub/library/nginx:1", "docker.io", "m.dev/hub"},
		{"docker.io/nginx", "m.dev/nginx", "docker.io/library", "m.dev"},
		{"index.docker.io/library/nginx:1", "m.dev/web:1", "nginx", "m.dev/web"},
		{"nginx:1", "m.dev/web:1", "docker.io/nginx", "m.dev/web"},
		{"grafana/loki:1", "m.dev/g/loki:1", "grafana", "m.dev/g"},
		{"grafana/loki:1", "m.dev/grafana/loki:1", "index.docker.io", "m.dev"},
		{"quay.io/nginx:1", "quay.io/nginx:1", "nginx", "m.dev/web"},
		{"nginx-exporter", "nginx-exporter", "nginx", "m.dev/web"},

		{"redis:6@sha256:ab", "redis:7", "redis", ":7"},
		{"redis", "valkey:8", "redis", "valkey:8"},
		{"redis:6", "redis@sha256:cd", "redis", "@sha256:cd"},
		{"redis:6", "m.dev:1/redis:7@sha256:cd", "redis", "m.dev:1/redis:7@sha256:cd"},
		{"quay.io/a/b:1", "m.dev/a/b:2", "quay.io", "m.dev", "quay.io/a/b", ":2", "quay.io/a", ":3"},

		{"redis:6", "redis:" + token, "redis", ":" + token},
		{"quay.io/a:1", token + "/q/a:1", "quay.io", token + "/q"},
		{"redis:" + deferred, "m.dev/library/redis:" + deferred, "docker.io", "m.dev"},
		{deferred + "/web:1", deferred + "/web:1", "docker.io", "m.dev"},
		{token, token, "docker.io", "m.dev"},
	} {
		testkit.Equal(t, rewritten(table(t, c[2:]...), c[0]), c[1])
	}
}

func TestImagesAreFoundWhereverPodsAreDescribed(t *testing.T) {
	const pod = "{containers: [{image: HIT}], initContainers: [{image: HIT}], ephemeralContainers: [{image: HIT}], " +
		"volumes: [{image: {reference: HIT}}], nodeSelector: {image: 'web:1'}}"
	for _, text := range []string{
		"{apiVersion: v1, kind: Pod, metadata: {annotations: {image: 'web:1'}}, spec: " + pod + "}",
		"{apiVersion: v1, kind: PodTemplate, template: {spec: " + pod + "}}",
		"{apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: {spec: " + pod + "}}}}}",
		"{apiVersion: example.com/v1, kind: Fleet, spec: {groups: [{template: {spec: " + pod + "}}]}}",
		"{apiVersion: example.com/v1, kind: Db, spec: {image: 'HIT:1', imageName: 'HIT:1', proxy: {initImage: 'HIT:1'}}}",
		"{apiVersion: example.com/v1, kind: Machine, spec: {image: ubuntu, disk: {image: 'https://a.dev/b.img'}}}",
		"{apiVersion: v1, kind: ConfigMap, data: {image: 'web:1'}}",
	} {
		with := func(name string) kube.Object {
			return enginetest.Parse(t, strings.ReplaceAll(text, "HIT", name), problem.Position{})
		}
		o := with("web")
		testkit.Equal(t, table(t, "docker.io", "m.dev").Rewrite(&o), with("m.dev/library/web").Body)
		testkit.Equal(t, o.Body, with("web").Body)
	}
}

func TestAnEntryThatCannotBeMeantIsRefused(t *testing.T) {
	for message, entry := range map[string][2]string{
		"with no tag":                    {"redis:7.2", "a"},
		"the key must be an image's":     {"", "a"},
		"the key must be known":          {expr.Ref("var.a"), "a"},
		"must be a name, a tag or both":  {"redis", ""},
		"such as mirror.example.com":     {"quay.io", "https://m.dev"},
		"names the same images as nginx": {"docker.io/library/nginx", "a"},
	} {
		testkit.Refused(t, table(t, "nginx", "web").Add("", entry[0], entry[1]), message)
	}
	made := table(t, "quay.oi", "m.dev", "quay.io/a", "@sha256:ab", "quay.io/a/b", ":2")
	rewritten(made, "quay.io/a/b")
	rewritten(made, "quay.io/a/c")
	testkit.Equal(t, made.Check().Error(), "quay.oi: matches no image; did you mean quay.io?\n"+
		"quay.io/a: gives one digest to quay.io/a/b and quay.io/a/c; write an entry for each")
}
