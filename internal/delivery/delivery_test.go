package delivery

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/fluxstack/fluxstack/dev/lab/tools"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// newMachine gives the test an empty home and working directory, and returns the home.
func newMachine(t *testing.T) string {
	home := t.TempDir()
	unset := []string{"XDG_CACHE_HOME=", "XDG_CONFIG_HOME=", "TF_CLI_CONFIG_FILE=", "TERRAFORM_BINARY_NAME="}
	for _, variable := range append(append(tools.Env(home), unset...), "GOPROXY=off") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	t.Chdir(t.TempDir())
	start(t, "")
	return home
}

// start stands for a new process, which is the given command or, with "", a user's program.
func start(t *testing.T, command string) {
	before := builds
	builds = &builder{command: command}
	t.Cleanup(func() { builds = before })
}

// install starts a new command whose file holds the text.
func install(t *testing.T, text string) (command string) {
	command = filepath.Join(t.TempDir(), "fluxstack")
	testkit.Write(t, command, text)
	start(t, command)
	return command
}

// requiring returns a stack in the folder dev that requires our provider, and others as "SOURCE VERSION".
func requiring(others ...string) Stack {
	required := map[string]any{}
	for _, provider := range append(others, wire.Source+" "+wire.Versions) {
		source, version, _ := strings.Cut(provider, " ")
		required[filepath.Base(source)] = map[string]any{"source": source, "version": version}
	}
	return Stack{Dir: "dev", Terraform: map[string]any{"required_providers": required}}
}

func deliver(t *testing.T, stacks ...Stack) *Shipment {
	t.Helper()
	shipment, err := Prepare(stacks...)
	testkit.OK(t, err)
	testkit.OK(t, shipment.Commit())
	return shipment
}

// delivered lists the provider's programs below a folder.
func delivered(t *testing.T, dir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, pluginsDir, "*", wire.Source, "*", "*", programName+"*"))
	testkit.OK(t, err)
	return paths
}

func stat(t *testing.T, path string) fs.FileInfo {
	t.Helper()
	info, err := os.Lstat(path)
	testkit.OK(t, err)
	return info
}

func readLock(t *testing.T) string { return testkit.Read(t, filepath.Join("dev", lockName)) }

// expectLocked checks that each platform is there for both CLIs, with the hash that Terraform will compute.
func expectLocked(t *testing.T, platforms int) {
	t.Helper()
	paths := delivered(t, "dev")
	testkit.Equal(t, len(paths), 2*platforms)
	testkit.Equal(t, strings.Count(readLock(t), `"h1:`), 2*platforms)
	for _, path := range paths {
		hash, err := dirhash.HashDir(filepath.Dir(path), "", dirhash.Hash1)
		testkit.OK(t, err)
		testkit.Contains(t, readLock(t), hash, `"`+filepath.Base(filepath.Dir(filepath.Dir(path)))+`"`)
	}
}

func TestAllStacksAndTheStartingFolderShareOneFile(t *testing.T) {
	newMachine(t)
	install(t, "first")
	prod := requiring()
	prod.Dir = "prod"
	testkit.OK(t, deliver(t, requiring(), prod).AllowChdirFrom("."))
	expectLocked(t, 1)
	all := append(append(delivered(t, "dev"), delivered(t, "prod")...), delivered(t, ".")...)
	testkit.Equal(t, len(all), 6)
	for _, path := range all {
		testkit.Equal(t, stat(t, path).Mode(), executable)
		testkit.Equal(t, os.SameFile(stat(t, path), stat(t, all[0])), true)
	}
	testkit.Equal(t, testkit.Read(t, filepath.Join(providerDirs(".")[0], ".gitignore")), "*\n")
}

func TestAStackThatDoesNotRequireTheProviderGetsNothing(t *testing.T) {
	home := newMachine(t)
	testkit.Write(t, filepath.Join(home, ".terraformrc"), "provider_installation {\n direct {}\n}")
	t.Setenv("PATH", "")
	required := map[string]any{wire.Name: map[string]any{"source": "acme/fluxstack"}}
	shipment := deliver(t, Stack{Dir: "dev", Terraform: map[string]any{"required_providers": required}})
	testkit.OK(t, shipment.AllowChdirFrom("."))
	testkit.Equal(t, shipment.Advice(), "")
	written, err := os.ReadDir(".")
	testkit.OK(t, err)
	testkit.Equal(t, len(written), 0)
}

func TestAnUpgradeReplacesTheOldBuildOnlyAtCommit(t *testing.T) {
	newMachine(t)
	install(t, "first")
	theirs := filepath.Join("dev", pluginsDir, "example.com/acme/thing/1.0.0/linux_amd64/terraform-provider-thing")
	testkit.Write(t, theirs, "theirs")
	testkit.OK(t, deliver(t, requiring()).AllowChdirFrom("."))
	old, oldLock := delivered(t, "dev")[0], readLock(t)

	install(t, "second")
	shipment, err := Prepare(requiring())
	testkit.OK(t, err)
	testkit.Equal(t, testkit.Read(t, old), "first")
	testkit.Equal(t, readLock(t), oldLock)

	testkit.OK(t, shipment.Commit())
	testkit.OK(t, shipment.AllowChdirFrom("."))
	expectLocked(t, 1)
	testkit.Equal(t, testkit.Read(t, delivered(t, "dev")[0]), "second")
	testkit.Equal(t, len(delivered(t, ".")), 2)
	testkit.Equal(t, testkit.Read(t, theirs), "theirs")
}

func TestADamagedCopyIsMended(t *testing.T) {
	for name, damage := range map[string]func(string) error{
		"cut short":      func(path string) error { return os.Truncate(path, 1) },
		"not executable": func(path string) error { return os.Chmod(path, 0o644) },
	} {
		t.Run(name, func(t *testing.T) {
			newMachine(t)
			install(t, "first")
			deliver(t, requiring())
			path := delivered(t, "dev")[0]
			testkit.OK(t, damage(path))
			deliver(t, requiring())
			testkit.Equal(t, testkit.Read(t, path), "first")
			testkit.Equal(t, stat(t, path).Mode(), executable)
		})
	}
}

func TestTheRemoteBackendsImplyLinux(t *testing.T) {
	empty := map[string]any{}
	for _, terraform := range []map[string]any{{"cloud": empty}, {"backend": map[string]any{"remote": empty}}} {
		testkit.Equal(t, Stack{Terraform: terraform}.platforms("darwin_arm64"), []Platform{"darwin_arm64", "linux_amd64"})
		testkit.Equal(t, Stack{Terraform: terraform}.platforms("linux_amd64"), []Platform{"linux_amd64"})
	}
	testkit.Equal(t, requiring().platforms("darwin_arm64"), []Platform{"darwin_arm64"})
}
