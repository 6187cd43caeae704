//go:build cluster

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// withoutTerraformSettings takes away the lab's CLI configuration. The other providers go where Terraform looks
// by itself, and a request for a registry fails the test.
func (p *project) withoutTerraformSettings() {
	p.useNewHome()
	p.setenv("TF_DISABLE_PLUGIN_TLS", "")
	p.ok(os.CopyFS(filepath.Join(p.home, ".terraform.d", "plugins"), os.DirFS(filepath.Join(tools.Dir(), "mirror"))))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		p.Errorf("%s was asked", request.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	p.Cleanup(proxy.Close)
	p.setenv("HTTPS_PROXY", proxy.URL)
	p.setenv("TF_CLI_CONFIG_FILE", "")
	p.setenv("TERRAFORM_BINARY_NAME", p.cli)
}

// useNewHome leaves the provider cache that other tests have filled.
func (p *project) useNewHome() { p.home = p.TempDir() }

func (p *project) describeGreeting(value string) {
	p.write("greeting.yaml", configMap("greeting", value))
	p.describe("manifests: {greeting: {sources: [greeting.yaml]}}")
}

// expectProviderIn checks that a folder holds one build, for both CLIs, and returns a path to it.
func (p *project) expectProviderIn(dir string) string {
	p.Helper()
	found := must(filepath.Glob(filepath.Join(dir, "terraform.d/plugins/*", wire.Source, "*/*/terraform-provider-*")))
	if len(found) != 2 {
		p.Fatalf("want the provider once for each CLI in %s, got %v", dir, found)
	}
	return found[0]
}

var nextCommands = regexp.MustCompile(`(?m)^Next: (.*)$`)

// followNext pastes the commands that synth printed into a shell, and says yes.
func (p *project) followNext(printed string) {
	p.Helper()
	output := p.run("sh", "-c",
		"export TF_CLI_ARGS=-no-color TF_CLI_ARGS_apply=-auto-approve; "+nextCommands.FindStringSubmatch(printed)[1])
	// The lab's other providers are not from a registry either, and do get a warning.
	_, warnings, _ := strings.Cut(output, "Warning:")
	if strings.Contains(warnings, wire.Source) {
		p.Errorf("there is a warning about our provider:\n%s", output)
	}
}

// upgraded returns another build of the command.
func (p *project) upgraded() string {
	path := filepath.Join(p.TempDir(), "fluxstack")
	p.ok(files.Write(path, append(must(os.ReadFile(must(binary()))), "newer"...), 0o755))
	return path
}

func TestThePrintedCommandsNeedNoSettingsAndNoGoBeforeOrAfterAnUpgrade(t *testing.T) {
	onBoth(t, func(p *project) {
		p.withoutTerraformSettings()
		synth := func(program string) string {
			return p.run("env", "PATH="+filepath.Join(tools.Dir(), "bin"), program, "synth")
		}
		p.describeGreeting("first")
		p.followNext(synth(must(binary())))
		p.expectField("configmap greeting", "first", "data", "value")
		old := p.expectProviderIn(p.stackDir("dev"))

		// The same build needs no second init.
		synth(must(binary()))
		p.run(must(tools.Path(p.cli)), "-chdir=cdktf.out/stacks/dev", "plan", "-detailed-exitcode")

		p.describeGreeting("second")
		p.followNext(synth(p.upgraded()))
		p.expectField("configmap greeting", "second", "data", "value")
		if p.expectProviderIn(p.stackDir("dev")) == old {
			p.Errorf("the new build is also %s", old)
		}
		p.expectProviderIn(p.dir)
	})
}

func TestAStacksFolderWorksOnAnotherMachine(t *testing.T) {
	onBoth(t, func(p *project) {
		p.useNewHome()
		p.describeGreeting("copied")
		p.resynth()
		p.expectProviderIn(p.stackDir("dev"))

		other := &project{T: p.T, cli: p.cli, dir: p.TempDir(), home: p.TempDir(), cluster: p.cluster}
		other.withoutTerraformSettings()
		p.ok(os.MkdirAll(filepath.Dir(other.stackDir("dev")), 0o755))
		p.run("cp", "-RP", p.stackDir("dev"), other.stackDir("dev"))
		p.ok(os.RemoveAll(p.dir))
		p.ok(os.RemoveAll(p.home))
		other.use("dev")
		other.converge()
		other.expectField("configmap greeting", "copied", "data", "value")
	})
}

type cdktfRun struct{ program, cli string }

func TestAFirstPlainCdktfDeployNeedsNoSettings(t *testing.T) {
	t.Parallel()
	usual := []cdktfRun{{"cdktf", "terraform"}, {"cdktn", "tofu"}}
	for _, run := range matrix(usual, cdktfRun{"cdktf", "tofu"}, cdktfRun{"cdktn", "terraform"}) {
		t.Run(run.program+" with "+run.cli, func(t *testing.T) {
			labtest.Require(t, run.program)
			p := newProject(t, run.cli)
			p.withoutTerraformSettings()
			// The second set needs a provider from the registry, which has no lock entry yet.
			p.write("greeting.yaml", configMap("greeting", "deployed"))
			p.describe("manifests: {greeting: {sources: [greeting.yaml]}, other: {engine: kubectl, sources: [{inline: %q}]}}",
				configMap("other", "deployed"))
			for _, command := range []string{must(binary()), p.upgraded()} {
				p.write("cdktf.json", strings.Replace(string(must(os.ReadFile("../cdktf.json"))), "go run .", command, 1))
				p.run(must(tools.Path(run.program)), "deploy", "dev", "--auto-approve")
				p.expectProviderIn(p.stackDir("dev"))
			}
			p.expectField("configmap greeting", "deployed", "data", "value")
		})
	}
}

func TestTheAdvisedLinesMakeAProviderInstallationBlockWork(t *testing.T) {
	onBoth(t, func(p *project) {
		p.withoutTerraformSettings()
		configure := func(block, exclude string) {
			mirror := "filesystem_mirror {\npath = \"" + filepath.Join(tools.Dir(), "mirror") + "\"\n}\n"
			direct := "direct {\ninclude = [\"fluxstack/*\"]\n" + exclude + "\n}\n"
			p.ok(files.Write(filepath.Join(p.home, ".terraformrc"),
				[]byte("provider_installation {\n"+mirror+block+"\n"+direct+"}\n"), files.Public))
		}
		configure("", "")
		p.describeGreeting("advised")
		printed := p.fluxstack("synth")
		lines := regexp.MustCompile(`(?s)(filesystem_mirror \{.*\}).*(exclude = \[.*\])`).FindStringSubmatch(printed)
		if lines == nil {
			p.Fatalf("synth gave no advice:\n%s", printed)
		}
		configure(lines[1], lines[2])
		printed = p.fluxstack("synth")
		if strings.Contains(printed, "provider_installation") {
			p.Errorf("synth still advises:\n%s", printed)
		}
		p.followNext(printed)
		p.expectField("configmap greeting", "advised", "data", "value")
	})
}

func TestWhereTheProviderCannotBeLeftThePrintedCommandsChangeFolder(t *testing.T) {
	p := newProject(t, "terraform")
	p.withoutTerraformSettings()
	p.write("terraform.d", "a file in the way")
	p.describeGreeting("elsewhere")
	p.followNext(p.fluxstack("synth"))
	p.expectField("configmap greeting", "elsewhere", "data", "value")
}

func TestTheCommandIsItselfWhenAnotherProviderRunsIt(t *testing.T) {
	p := newFolder(t, "node")
	p.setenv("TF_PLUGIN_MAGIC_COOKIE", "inherited")
	if printed := p.fluxstack("version"); !strings.HasPrefix(printed, "fluxstack ") {
		t.Errorf("version printed %q", printed)
	}
}
