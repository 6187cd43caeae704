//go:build cluster

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/bench/usermodule"
)

// synthModule makes the project a Go module of its own, from a folder of testdata, and runs it.
func (p *project) synthModule(source string, more []usermodule.Local, args ...string) {
	p.Helper()
	p.ok(usermodule.Write(p.dir, os.DirFS(filepath.Join("testdata", source)), more...))
	p.setenv("GOPROXY", "off")
	p.runIn(p.dir, "go", append([]string{"run", ".", "-kubeconfig", p.cluster.Kubeconfig, "-context", p.cluster.Context},
		args...)...)
	p.use("dev")
}

// expectWrittenInOrder relies on resource versions being etcd's revisions, which count every write.
func (p *project) expectWrittenInOrder(objects ...string) {
	p.Helper()
	last := 0
	for i, object := range objects {
		revision := must(strconv.Atoi(p.get(object).GetResourceVersion()))
		if revision <= last {
			p.Errorf("%s was written before %s", object, objects[i-1])
		}
		last = revision
	}
}

func TestAnotherModuleMixesOurConstructsWithItsOwnResources(t *testing.T) {
	t.Parallel()
	type way struct{ cli, pin, provider string }
	// The prebuilt bindings pin 2.38.0.
	usual := []way{{"tofu", "", "3.1.0"}, {"terraform", "2.38.0", "2.38.0"}}
	for _, c := range matrix(usual, way{"terraform", "", "3.1.0"}) {
		t.Run(c.cli+" with kubernetes "+c.provider, func(t *testing.T) {
			p := newProject(t, c.cli)
			p.synthModule("reuse", nil, "-kubernetes", c.pin)
			versions := string(must(p.terraform.Command(p.ctx(), "version").Output()))
			if !strings.Contains(versions, "hashicorp/kubernetes v"+c.provider) {
				t.Fatalf("want the kubernetes provider %s, got:\n%s", c.provider, versions)
			}
			p.converge()

			seed := p.field("configmap seed", "metadata", "uid")
			for _, tenant := range []string{"red", "blue"} {
				p.expectField("configmap "+tenant+"/settings", seed, "data", "seed")
				p.expectField("configmap "+tenant+"/settings", "hello "+tenant+", from "+seed, "data", "greeting")
				p.expectValues(tenant+"/login", map[string]string{"password": tenant + "-" + seed})
			}
			p.expectField("configmap shop", seed, "data", "seed")
			p.expectField("configmap report", "4.5.6", "data", "version")
			p.expectWrittenInOrder("configmap seed", "configmap gate", "namespace red", "configmap red/settings",
				"configmap between", "namespace blue", "configmap blue/settings", "configmap shop")
			// The release's objects are written once more, when they are checked against the chart.
			p.expectWrittenInOrder("configmap blue/settings", "configmap report")
			p.expectWrittenInOrder("secret red/login", "configmap between")
		})
	}
}

func TestImportingAConstructCompilesNoCommandLineLabOrProvider(t *testing.T) {
	t.Parallel()
	unwanted := regexp.MustCompile(`fluxstack/(dev/|internal/cli(/starter)?\s|internal/provider/(api|chart|reconcile)\b)|terraform-plugin`)
	listing := must(exec.Command("go", "list", "-f", `{{.Name}}: {{join .Deps " "}}`, "../constructs/...", "../stacks",
		"../synthtest").Output())
	if !strings.Contains(string(listing), "manifestset: ") {
		t.Fatalf("go list found no constructs:\n%s", listing)
	}
	for line := range strings.Lines(string(listing)) {
		name, dependencies, _ := strings.Cut(line, ":")
		if found := unwanted.FindAllString(dependencies, -1); found != nil {
			t.Errorf("%s imports %v", name, found)
		}
	}
	// Kubernetes' CEL library brings cobra with it. Nothing else may.
	const importsCobra = `{{range .Imports}}{{if eq . "github.com/spf13/cobra"}}{{$.ImportPath}}{{end}}{{end}}`
	importers := must(exec.Command("go", "list", "-deps", "-f", importsCobra,
		"../constructs/...", "../stacks", "../synthtest").Output())
	if got := strings.TrimSpace(string(importers)); got != "k8s.io/component-base/cli/flag" {
		t.Errorf("cobra is imported by:\n%s", got)
	}
}

// go install refuses a module that has one, and importers ignore it.
func TestGoModHasNoReplace(t *testing.T) {
	t.Parallel()
	if regexp.MustCompile(`(?m)^\s*replace\b`).Match(must(os.ReadFile("../go.mod"))) {
		t.Error("go.mod has a replace directive")
	}
}
