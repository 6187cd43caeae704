package reference_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/stacks"
	"github.com/fluxstack/fluxstack/synthtest"
)

func pages(t *testing.T) []string {
	docs, err := filepath.Glob("../../docs/*.md")
	testkit.OK(t, err)
	return append(docs, "../../README.md", "../../CHANGELOG.md")
}

type snippet struct{ place, code string }

func snippets(t *testing.T, language string) (found []snippet) {
	fence := regexp.MustCompile("(?s)```" + language + "\n(.*?)```")
	for _, page := range pages(t) {
		text := testkit.Read(t, page)
		for _, match := range fence.FindAllStringSubmatchIndex(text, -1) {
			place := fmt.Sprintf("%s:%d", filepath.Base(page), 1+strings.Count(text[:match[2]], "\n"))
			found = append(found, snippet{place, text[match[2]:match[3]]})
		}
	}
	if found == nil {
		t.Fatalf("the docs hold no %s", language)
	}
	return found
}

// project returns a folder with the files that the snippets name.
func project(t *testing.T) string {
	dir := t.TempDir()
	testkit.OK(t, os.CopyFS(dir, os.DirFS("testdata/project")))
	return dir
}

// asProject completes a snippet that is part of a stack.
func asProject(text string) string {
	if strings.Contains("\n"+text, "\nstacks:") {
		return text
	}
	if !strings.HasPrefix(text, "cluster:") {
		text = "cluster: {context: prod}\n" + text
	}
	return "stacks:\n  prod:\n    " + strings.ReplaceAll(text, "\n", "\n    ")
}

func TestEveryYAMLSnippetSynthesizes(t *testing.T) {
	for _, s := range snippets(t, "yaml") {
		t.Run(s.place, func(t *testing.T) {
			file := filepath.Join(project(t), stacks.FileName)
			testkit.Write(t, file, asProject(s.code))
			loaded, err := stacks.Load(file)
			testkit.OK(t, err)
			synthtest.App(t, func(app cdktf.App) error {
				_, err := loaded.Build(app)
				return err
			})
		})
	}
}

const statementsTemplate = `func TestSnippet%d(t *testing.T) {
	synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		prod, err := cluster.New(stack, "given", cluster.Config{Context: "prod"})
		_, _ = prod, err
		{
//line %s
%s
			return err
		}
	})
}
`

func TestEveryGoSnippetCompilesAndRuns(t *testing.T) {
	var code strings.Builder
	for i, s := range snippets(t, "go") {
		if strings.HasPrefix(s.code, "func ") || strings.HasPrefix(s.code, "//") {
			fmt.Fprintf(&code, "//line %s\n%s\n", s.place, s.code)
		} else {
			fmt.Fprintf(&code, statementsTemplate, i, s.place, s.code)
		}
	}
	imports := `"embed"; "errors"; "testing"; "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"; ` +
		`appsv1 "k8s.io/api/apps/v1"; ` +
		`"github.com/aws/constructs-go/constructs/v10"; "github.com/hashicorp/terraform-cdk-go/cdktf"`
	for name := range strings.FieldsSeq("synthtest constructs/cluster constructs/deploykey constructs/flux " +
		"constructs/helmrelease constructs/manifestset constructs/secret constructs/terraformrun constructs/value " +
		"constructs/terraform " +
		"constructs/kit constructs/kit/apply constructs/kit/kube constructs/kit/secretvalue constructs/policy constructs/problem") {
		imports += fmt.Sprintf("; %q", "github.com/fluxstack/fluxstack/"+name)
	}
	// An overlay puts the file in this module without writing to the checkout.
	dir := project(t)
	virtual, err := filepath.Abs("testdata/project/snippets_test.go")
	testkit.OK(t, err)
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{virtual: filepath.Join(dir, "snippets.txt")}})
	testkit.OK(t, err)
	testkit.Write(t, filepath.Join(dir, "snippets.txt"), "package snippets\nimport ("+imports+")\n"+code.String())
	testkit.Write(t, filepath.Join(dir, "overlay.json"), string(overlay))
	program := filepath.Join(dir, "snippets.test")
	run(t, ".", "go", "test", "-c", "-vet=off", "-overlay", filepath.Join(dir, "overlay.json"), "-o", program, "./testdata/project")
	t.Setenv("FLUXSTACK_UPDATE", "1")
	testkit.Contains(t, run(t, dir, program, "-test.v"), "--- PASS: TestSnippet0", "--- PASS: TestAddons")
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func TestTheShellSnippetsRunFromACheckout(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("GOBIN", bin)
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	// A kubectl command in the docs must not find the developer's cluster.
	testkit.OK(t, os.WriteFile(filepath.Join(bin, "kubectl"),
		[]byte("#!/bin/sh\necho 'sh blocks are run; indent this one instead' >&2\nexit 1\n"), 0o700))
	for _, s := range snippets(t, "sh") {
		// The first line installs, and the rest should not write to the checkout.
		install, rest, _ := strings.Cut(s.code, "\n")
		run(t, "../..", "sh", "-ec", install)
		testkit.Contains(t, run(t, t.TempDir(), "sh", "-ec", rest), "Synthesized")
	}
}

var (
	link    = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]+))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)`)
)

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(testkit.Read(t, page), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			found := match[2] == ""
			for _, title := range heading.FindAllStringSubmatch(testkit.Read(t, target), -1) {
				found = found || strings.NewReplacer(" ", "-", ".", "").Replace(strings.ToLower(title[1])) == match[2]
			}
			if !found {
				t.Errorf("%s links to %s#%s, which has no such heading", page, match[1], match[2])
			}
		}
	}
}
