//go:build cluster

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/fluxstack/fluxstack/dev/lab/labtest"
)

// formerCommit is the last one whose default engine was kubectl.
const formerCommit = "5da36a23b6369e87d2a93e53469b56b4fd39b65b"

// formerBinary builds the program of formerCommit from this repository's history.
var formerBinary = sync.OnceValues(func() (string, error) {
	source := filepath.Join(sharedDir, "former")
	if err := os.Mkdir(source, 0o700); err != nil {
		return "", err
	}
	archive := filepath.Join(sharedDir, "former.tar")
	if err := runInFolder("..", "git", "archive", "--output", archive, formerCommit); err != nil {
		return "", fmt.Errorf("the upgrade tests need commit %s; in a shallow clone, run git fetch --unshallow: %w",
			formerCommit, err)
	}
	if err := runInFolder(source, "tar", "-xf", archive); err != nil {
		return "", err
	}
	path := filepath.Join(source, "fluxstack")
	return path, buildCommand(source, path)
})

// applyFormerProgram leaves the cluster, the state and the project's folder as a user of formerCommit has them.
func (p *project) applyFormerProgram() {
	p.Helper()
	labtest.Require(p, "git")
	program, err := formerBinary()
	p.ok(err)
	p.run(program, "synth")
	p.use("dev")
	p.apply()
}
