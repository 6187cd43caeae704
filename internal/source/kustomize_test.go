package source_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/fluxstack/fluxstack/internal/expr"
	"github.com/fluxstack/fluxstack/internal/source"
	"github.com/fluxstack/fluxstack/internal/testkit"
	"github.com/fluxstack/fluxstack/internal/yamldoc"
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
	t.Chdir(testkit.Dir(t, map[string]string{"kustomization.yaml": "resources: [base]", "base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": configMap("one")}))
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
	web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("kustomize made a request") }))
	defer web.Close()
	for _, text := range []string{"resources:\n- %s", "bases:\n- %s", "patches:\n- path: %s", "configMapGenerator:\n- {name: a, files: ['k=%s']}"} {
		dir := testkit.Dir(t, map[string]string{"kustomization.yaml": "resources: [base]", "base/kustomization.yaml": fmt.Sprintf(text, web.URL+"/a.yaml")})
		_, err := (&source.Finder{Dir: dir}).Disk(".")
		testkit.Refused(t, err, "base/kustomization.yaml:2:", "is remote and cannot be pinned")
	}
}
