// Package labtest starts the lab's parts for a test, and skips the test when they are not installed.
package labtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/githost"
	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

// Require skips the test unless every named tool is installed. With CI set it fails instead.
func Require(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := tools.Path(name); err != nil {
			skipOutsideCI(t, err.Error())
		}
	}
}

// Cluster starts a cluster that lasts as long as the test.
func Cluster(t testing.TB) *kube.Cluster {
	t.Helper()
	Require(t, kube.Tools...)
	cluster, err := kube.Start(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cluster.Stop()
		if t.Failed() {
			t.Logf("cluster logs:\n%s", cluster.Logs())
		}
	})
	return cluster
}

// Borrow is Cluster for a package with many tests, whose TestMain closes the pool.
func Borrow(t testing.TB, pool *kube.Pool) *kube.Cluster {
	t.Helper()
	Require(t, kube.Tools...)
	loan, err := pool.Borrow(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("cluster logs:\n%s", loan.Logs())
			loan.Discard()
			return
		}
		if err := loan.Return(); err != nil {
			t.Logf("the cluster will not be used again: %v", err)
		}
	})
	return loan.Cluster
}

// GitHost starts a Git host that lasts as long as the test.
func GitHost(t testing.TB) *githost.Host {
	t.Helper()
	Require(t, "git")
	host, err := githost.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(host.Stop)
	return host
}

// Shared returns a path below the folder "shared" beside the checkout, which
// holds test data that is not ours to commit. Without that folder the test is
// skipped even in CI, which checks out the repository alone. A gap in the folder is treated as in Require.
func Shared(t testing.TB, rel string) string {
	t.Helper()
	folder := filepath.Join(filepath.Dir(checkout), "shared")
	path, reason := filepath.Join(folder, rel), "test data is missing; put it at ../shared/"+rel
	if _, err := os.Stat(folder); err != nil {
		skip(t, reason)
	}
	if _, err := os.Stat(path); err != nil {
		skipOutsideCI(t, reason)
	}
	return path
}

// Both are read before any test can change the working directory.
var packageDir, checkout = locate()

func locate() (dir, root string) {
	dir, _ = os.Getwd()
	for root = dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			break
		}
	}
	return dir, root
}

func skipOutsideCI(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s (CI is set, so this test may not be skipped)", reason)
	}
	skip(t, reason)
}

// skip also records the test, for tools/test to list at the end of the run.
func skip(t testing.TB, reason string) {
	t.Helper()
	if log, err := os.OpenFile(os.Getenv("FLUXSTACK_SKIP_LOG"), os.O_APPEND|os.O_WRONLY, 0); err == nil {
		pkg, _ := filepath.Rel(checkout, packageDir)
		test, _, _ := strings.Cut(t.Name(), "/")
		fmt.Fprintf(log, "%s\t%s: %s\n", reason, pkg, test)
		log.Close()
	}
	t.Skip(reason)
}
