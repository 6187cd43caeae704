//go:build cluster

package e2e

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/bench/usermodule"
	"github.com/fluxstack/fluxstack/dev/lab/proc"
	"github.com/fluxstack/fluxstack/dev/lab/tfrun"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
	"github.com/fluxstack/fluxstack/internal/delivery"
	"github.com/fluxstack/fluxstack/internal/files"
)

const testVersion = "v0.0.1-installtest"

// runIn is run in another folder and with no time limit, since a first compile can take many minutes.
func (p *project) runIn(dir, program string, args ...string) string {
	p.Helper()
	command := exec.CommandContext(p.Context(), program, args...)
	command.Dir, command.Env = dir, slices.Concat(tools.Env(p.home), thrift, p.env)
	proc.Bind(command)
	output, err := command.CombinedOutput()
	if err != nil {
		p.Fatalf("%s %v: %v\n%s", filepath.Base(program), args, err, output)
	}
	return string(output)
}

// publish returns a tagged repository of the tracked files, as they are now.
func (p *project) publish() (repository string) {
	repository, checkout := p.TempDir(), usermodule.Checkout()
	tracked := must(exec.Command("git", "-C", checkout, "ls-files", "-z").Output())
	for name := range strings.SplitSeq(strings.TrimSuffix(string(tracked), "\x00"), "\x00") {
		info, err := os.Stat(filepath.Join(checkout, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		p.ok(err)
		p.ok(files.Write(filepath.Join(repository, name), must(os.ReadFile(filepath.Join(checkout, name))), info.Mode()))
	}
	p.runIn(repository, "git", "init", "--quiet")
	p.runIn(repository, "git", "add", "--force", ".")
	p.runIn(repository, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "-m", "Release")
	p.runIn(repository, "git", "tag", testVersion)
	return repository
}

// fetchOnlyFrom makes Go take fluxstack from the repository and all else from this machine's module cache.
func (p *project) fetchOnlyFrom(repository string) {
	downloads := filepath.Join(strings.TrimSpace(p.run("go", "env", "GOMODCACHE")), "cache", "download")
	p.env = append(p.env,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf",
		"GIT_CONFIG_VALUE_0=https://"+usermodule.Fluxstack, "GIT_ALLOW_PROTOCOL=file", "GOPRIVATE="+usermodule.Fluxstack,
		"GOPROXY=file://"+downloads, "GOSUMDB=off",
		// The made-up version must stay out of the real module cache.
		"GOMODCACHE="+p.TempDir(),
		// With a release's settings no path is compiled in, so the build cache serves any module cache.
		// With no debugging information, each of the many links is quicker.
		"GOFLAGS=-trimpath -modcacherw -ldflags=-w", "CGO_ENABLED=0",
	)
}

func (p *project) expectStarterStacks(dir string) {
	p.Helper()
	if found := must(filepath.Glob(filepath.Join(dir, "cdktf.out/stacks/*/cdk.tf.json"))); len(found) != 2 {
		p.Fatalf("want two stacks, got %v", found)
	}
	stack := filepath.Join(dir, "cdktf.out/stacks/dev")
	p.expectProviderIn(stack)
	// To validate, Terraform checks the provider against the lock file and starts it.
	terraform := must(tfrun.New("terraform", stack, p.home))
	p.ok(terraform.Init(p.ctx()))
	p.ok(terraform.Validate(p.ctx()))
}

func (p *project) expectWorkingProgram(program string) {
	p.Helper()
	if got := p.run(program, "version"); !strings.HasPrefix(got, "fluxstack "+testVersion+",") {
		p.Fatalf("the version is %q, want %s", got, testVersion)
	}
	dir := filepath.Join(p.TempDir(), "platform")
	p.run(program, "init", dir)
	p.runIn(dir, program, "synth")
	p.expectStarterStacks(dir)
}

// One test, so that the second way to install reuses what the first has compiled.
func TestGoInstallAndAReleaseArchiveWorkOutsideTheCheckout(t *testing.T) {
	p := newFolder(t, "terraform")
	repository := p.publish()
	p.fetchOnlyFrom(repository)

	p.setenv("GOBIN", filepath.Join(p.dir, "installed"))
	p.runIn(p.dir, "go", "install", usermodule.Fluxstack+"@"+testVersion)
	installed := filepath.Join(p.dir, "installed", "fluxstack")
	p.expectWorkingProgram(installed)

	p.runIn(repository, "make", "release")
	archives := must(filepath.Glob(filepath.Join(repository, "bin", "fluxstack_"+testVersion+"_*.tar.gz")))
	if len(archives) != 1 {
		t.Fatalf("want one archive, got %v", archives)
	}
	want := []string{"fluxstack", "LICENSE"}
	if delivery.Host != "linux_amd64" {
		want = slices.Insert(want, 1, "fluxstack_linux_amd64")
	}
	if _, err := os.Stat(filepath.Join(repository, "README.md")); err == nil {
		want = append(want, "README.md")
	}
	if got := strings.Fields(p.run("tar", "-tzf", archives[0])); !slices.Equal(got, want) {
		t.Errorf("the archive holds %v, want %v", got, want)
	}
	p.run("tar", "-xzf", archives[0])
	p.expectWorkingProgram(filepath.Join(p.dir, "fluxstack"))

	t.Log("init --go needs the modules that `make starter-modules` downloads")
	dir := filepath.Join(p.dir, "platform")
	p.runIn(p.dir, installed, "init", "--go", dir)
	// A replaced module would print "=> folder" too.
	if got := p.runIn(dir, "go", "list", "-m", usermodule.Fluxstack); got != usermodule.Fluxstack+" "+testVersion+"\n" {
		t.Errorf("the project requires %q, want %s", got, testVersion)
	}
	providerCache := filepath.Join(p.home, ".cache", "fluxstack", "provider")
	p.ok(os.Rename(providerCache, providerCache+".old"))
	if output := p.runIn(dir, "go", "test", "./..."); !strings.HasPrefix(output, "ok") {
		t.Errorf("the project's test did not run:\n%s", output)
	}
	if _, err := os.Stat(providerCache); err == nil {
		t.Error("the snapshot test built the provider")
	}
	p.runIn(dir, "go", "run", ".")
	p.expectStarterStacks(dir)

	t.Log("away from its module, the program builds the provider from the version that it was built with")
	away := p.TempDir()
	p.runIn(dir, "go", "build", "-o", filepath.Join(away, "program"), ".")
	p.ok(os.CopyFS(filepath.Join(away, "manifests"), os.DirFS(filepath.Join(dir, "manifests"))))
	p.runIn(away, filepath.Join(away, "program"))
	p.expectStarterStacks(away)

	t.Log("a vendor folder holds all that the provider is built from")
	p.runIn(dir, "go", "mod", "vendor")
	p.env = append(p.env, "GOPROXY=off", "GOPRIVATE=", "GOMODCACHE="+p.TempDir())
	p.ok(os.RemoveAll(filepath.Join(dir, "cdktf.out")))
	p.runIn(dir, filepath.Join(away, "program"))
	p.expectStarterStacks(dir)
}
