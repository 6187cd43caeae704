package reference_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/fluxstack/fluxstack/dev/reference"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/stacks"
)

var update = flag.Bool("update", false, "rewrite the schema and the reference page")

func read(t *testing.T) *reference.Reference {
	r, err := reference.Read("../..")
	testkit.OK(t, err)
	return r
}

func compare(t *testing.T, path, generated string) {
	if *update || os.Getenv("FLUXSTACK_UPDATE") == "1" {
		testkit.Write(t, "../../"+path, generated)
	}
	if testkit.Read(t, "../../"+path) != generated {
		t.Errorf("%s differs from the config structs; run `go test ./dev/reference -update`", path)
	}
}

func TestEveryFieldHasAComment(t *testing.T) {
	testkit.Equal(t, read(t).Uncommented(), nil)
}

func TestTheCommittedSchemaIsCurrent(t *testing.T) {
	schema, err := read(t).Schema()
	testkit.OK(t, err)
	compare(t, "internal/cli/fluxstack.schema.json", schema)
}

func TestTheCommittedPageIsCurrent(t *testing.T) {
	compare(t, "docs/project-file.md", read(t).Page())
}

func TestEachLinkOnThePageHasOneHeading(t *testing.T) {
	page, headings := read(t).Page(), map[string]int{}
	for _, match := range regexp.MustCompile(`(?m)^## (.*)`).FindAllStringSubmatch(page, -1) {
		headings[strings.ToLower(strings.ReplaceAll(match[1], ".", ""))]++
	}
	for _, match := range regexp.MustCompile(`\]\(#(.*?)\)`).FindAllStringSubmatch(page, -1) {
		if headings[match[1]] != 1 {
			t.Errorf("%d headings are named %s", headings[match[1]], match[1])
		}
	}
}

func TestTheExampleOnThePageLoads(t *testing.T) {
	example := strings.TrimPrefix(strings.Split(read(t).Page(), "```")[1], "yaml")
	dir := testkit.Dir(t, map[string]string{stacks.FileName: example})
	project, err := stacks.Load(filepath.Join(dir, stacks.FileName))
	testkit.OK(t, err)
	testkit.Equal(t, project.Stacks["dev"].Manifests["addons"].Timeout, 3*time.Minute)
	testkit.Equal(t, len(project.Stacks["prod"].Manifests), 0)
}
