package source_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/source"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func TestAKustomizationIsBuiltAndItsObjectsKeepTheirOrigin(t *testing.T) {
	dir := testkit.Dir(t, map[string]string{
		"prod/kustomization.yaml": "namePrefix: prod-\nresources: [../base]",
		"base/kustomization.yml":  "resources: [a.yaml]", "base/a.yaml": configMap("web"),
	})
	finder := source.Finder{Dir: dir}
	documents, err := finder.Disk("prod/kustomization.yaml")
	testkit.Equal(t, places(t, documents, err), "base/a.yaml")
	testkit.Contains(t, expr.JSON(documents[0].Data), `"name":"prod-web"`)
	embedded, err := finder.FS(os.DirFS(dir), "prod")
	testkit.OK(t, err)
	testkit.Equal(t, embedded, documents)
}

func TestAKustomizationIsBuiltAgainOnlyWhenAFileChanges(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{
		"kustomization.yaml":      "resources: [base]",
		"base/kustomization.yaml": "resources: [a.yaml]",
		"base/a.yaml":             configMap("one"),
	}))
	read := func() *yamldoc.Document {
		documents, err := (&source.Finder{Dir: "."}).Disk(".")
		testkit.OK(t, err)
		return &documents[0]
	}
	if first, second := read(), read(); first != second {
		t.Error("it was built twice")
	}
	testkit.Write(t, "base/a.yaml", configMap("two"))
	testkit.Contains(t, expr.JSON(read().Data), `"name":"two"`)
	testkit.OK(t, os.Remove("base/a.yaml"))
	_, err := (&source.Finder{Dir: "."}).Disk(".")
	testkit.Refused(t, err, "a.yaml")
}

func TestAMalformedResourceIsReportedAtItsOwnLine(t *testing.T) {
	dir := testkit.Dir(t, map[string]string{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": "metadata:\n\tname: a"})
	_, err := (&source.Finder{Dir: dir}).Disk(".")
	testkit.Refused(t, err, "a.yaml:2: is indented with a tab")
}

func TestAKustomizationFetchesNothing(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("kustomize made a request")
	}))
	defer web.Close()
	for _, text := range []string{
		"resources:\n- %s", "bases:\n- %s", "patches:\n- path: %s", "configMapGenerator:\n- {name: a, files: ['k=%s']}",
	} {
		dir := testkit.Dir(t, map[string]string{
			"kustomization.yaml": "resources: [base]", "base/kustomization.yaml": fmt.Sprintf(text, web.URL+"/a.yaml"),
		})
		_, err := (&source.Finder{Dir: dir}).Disk(".")
		testkit.Refused(t, err, "base/kustomization.yaml:2:", "is remote and cannot be pinned")
	}
}

func TestAPluginsConfigFetchesNothing(t *testing.T) {
	var requests atomic.Int32
	web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer web.Close()
	// The program's own requests pass, and the connection that this leaves open is no way out.
	response, err := http.Get(web.URL) //nolint:noctx // it ends at once
	testkit.OK(t, err)
	testkit.OK(t, response.Body.Close())
	for list, plugin := range map[string]string{
		"transformers": "kind: PatchTransformer\npath: %s",
		"generators":   "kind: ConfigMapGenerator\nenvs: [%s]",
		"validators":   "kind: ReplacementTransformer\nreplacements: [{path: '%s'}]",
	} {
		dir := testkit.Dir(t, map[string]string{
			"kustomization.yaml": "resources: [a.yaml]\n" + list + ": [plugin.txt]", "a.yaml": configMap("a"),
			"plugin.txt": "apiVersion: builtin\nmetadata: {name: p}\n" + fmt.Sprintf(plugin, web.URL+"/a"),
		})
		_, err := (&source.Finder{Dir: dir}).Disk(".")
		testkit.Refused(t, err, "plugin.txt:4: "+web.URL+"/a is remote and cannot be pinned")
	}
	testkit.Equal(t, requests.Load(), 1)
}

func TestAKustomizationClonesNothing(t *testing.T) {
	// Were the check to fail, there would be no git to run.
	t.Setenv("PATH", "")
	for _, entry := range []string{
		"SSH://localhost/a/b", "git@localhost:a/b", "file:///a/b", "GitHub.com/a/b", "git@github.com/a/b",
	} {
		dir := testkit.Dir(t, map[string]string{"linked.txt": "Components:\n- " + entry})
		testkit.OK(t, os.Symlink("linked.txt", dir+"/kustomization.yaml"))
		_, err := (&source.Finder{Dir: dir}).Disk(".")
		testkit.Refused(t, err, "linked.txt:2: "+entry+" is remote")
	}
}

func TestAURLThatIsOnlyDataIsKept(t *testing.T) {
	text := "configMapGenerator: [{name: a, literals: ['k=https://example.invalid']}]\n" +
		"commonAnnotations: {a: 'https://example.invalid'}"
	documents, err := (&source.Finder{Dir: testkit.Dir(t, map[string]string{"kustomization.yaml": text})}).Disk(".")
	testkit.OK(t, err)
	testkit.Contains(t, expr.JSON(documents[0].Data), `"k":"https://example.invalid"`, `"a":"https://example.invalid"`)
}

func TestAllThatKustomizeReadsIsHeldToTheLimits(t *testing.T) {
	// Just past the limit, so that the test fails quickly without it.
	bomb := configMap("a") + "\na0: &a0 [x, x]\n"
	for i := range 14 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	patch := "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npatch: " + strconv.Quote(bomb)
	inPatch := "resources: [a.yaml]\npatches:\n- patch: " + strconv.Quote(bomb)
	inPlugin := "resources: [a.yaml]\ntransformers:\n- " + strconv.Quote(strings.ReplaceAll(patch, "*", `\x2a`))
	for kustomization, want := range map[string]string{
		"resources: [bomb.txt]": "aliases expand past the limit of 1 MiB",
		"resources: [self.txt]": "self.txt:1: this alias is inside the value",
		"resources: [huge.txt]": "huge.txt: is larger than the limit",
		inPatch:                 "kustomization.yaml:3: in this text, aliases expand",
		inPlugin:                "kustomization.yaml:3: in this text, aliases expand",
		"resources: [a.yaml]\npatches: [{path: star.yaml}]": "star.yaml:2: a value starts with *",
	} {
		dir := testkit.Dir(t, map[string]string{
			"kustomization.yaml": kustomization, "a.yaml": configMap("a"), "bomb.txt": bomb, "huge.txt": "",
			"self.txt": "data: &v {a: *v}\n" + configMap("a"), "star.yaml": "data:\n  a: *hunter2",
		})
		testkit.OK(t, os.Truncate(dir+"/huge.txt", yamldoc.MaxFileBytes+1))
		_, err := (&source.Finder{Dir: dir}).Disk(".")
		testkit.Refused(t, err, want)
	}
}

func TestARefusedURLIsShownWithoutItsPassword(t *testing.T) {
	// Were the check to fail, there would be no git to run.
	t.Setenv("PATH", "")
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	address := strings.Replace(web.URL, "//", "//me:hunter2@", 1)
	for _, text := range []string{"resources:\n- %s/a", "resources:\n- git::%s/a", "patches:\n- path: %s/a"} {
		dir := testkit.Dir(t, map[string]string{"kustomization.yaml": fmt.Sprintf(text, address)})
		_, err := (&source.Finder{Dir: dir}).Disk(".")
		testkit.Refused(t, err, "kustomization.yaml:2: ", "//me:xxxxx@127.0.0.1")
	}
}

func TestAKustomizationThatCannotBeMeantIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"resources: []":                              "kustomization.yaml:1: builds no objects",
		"resources: [mistyped]":                      "mistyped/kustomization.yaml:1: invalid Kustomization",
		"secretGenerator: [{name: a, files: [key]}]": "key:1: is still encrypted with git-crypt",
	} {
		dir := testkit.Dir(t, map[string]string{
			"kustomization.yaml": text, "mistyped/kustomization.yaml": "resourcse: []", "key": "\x00GITCRYPT\x00",
		})
		_, err := (&source.Finder{Dir: dir}).Disk(".")
		testkit.Refused(t, err, want)
	}
}
