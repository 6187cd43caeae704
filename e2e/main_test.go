//go:build cluster

// Package e2e applies what fluxstack synthesizes with real Terraform and OpenTofu to real API servers.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
)

// What all tests share, to save time.
var (
	sharedDir string
	clusters  kube.Pool
)

func TestMain(m *testing.M) {
	sharedDir = must(os.MkdirTemp("", "fluxstack-e2e-"))
	defer func() { _ = os.RemoveAll(sharedDir) }()
	defer clusters.Close()
	m.Run()
}

// emptyCluster is the test's alone until it ends.
func emptyCluster(t testing.TB) *kube.Cluster {
	t.Helper()
	return labtest.Borrow(t, &clusters)
}

var binary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(sharedDir, "fluxstack")
	return path, buildCommand("..", path)
})

// buildCommand has the settings of a release and of the provider, so that all three share Go's build cache.
// They also halve the program, which Terraform hashes on every command.
func buildCommand(source, path string) error {
	return runInFolder(source,
		"env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", path, ".")
}

func runInFolder(dir, program string, args ...string) error {
	command := exec.Command(program, args...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}

// shareProviderCache spares each home its own copy of the provider.
func (p *project) shareProviderCache() {
	shared, own := filepath.Join(sharedDir, "cache"), filepath.Join(p.home, ".cache", "fluxstack")
	p.ok(os.MkdirAll(shared, 0o700))
	p.ok(os.MkdirAll(own, 0o700))
	p.ok(os.Symlink(shared, filepath.Join(own, "provider")))
}

// thrift cuts a third from the processor time of a command, most of which goes to starting providers or Node.
var thrift = []string{"GOGC=400", "TF_DISABLE_PLUGIN_TLS=1", "JSII_NODE=" + machinesNode()}

// machinesNode is the one that tests in this process use too. The pinned build is much slower to start.
func machinesNode() string {
	path, _ := exec.LookPath("node") // With no path, jsii takes the pinned one.
	return path
}
