//go:build cluster

package e2e

import (
	"hash/crc32"
	"os"
	"slices"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/tfrun"
)

// fullMatrix asks for every combination of CLI, engine and case. docs/testing.md lists what that adds.
var fullMatrix = os.Getenv("FLUXSTACK_MATRIX") == "full"

// matrix returns the usual cases, and in the full matrix the further ones too.
func matrix[Case any](usual []Case, further ...Case) []Case {
	if fullMatrix {
		return slices.Concat(usual, further)
	}
	return usual
}

// clisFor returns one CLI, always the same for a name. In the full matrix it returns both.
func clisFor(name string) []string {
	turn := crc32.ChecksumIEEE([]byte(name)) % 2
	return matrix([]string{tfrun.CLIs[turn]}, tfrun.CLIs[1-turn])
}

// onEither runs a test with Terraform or with OpenTofu.
func onEither(t *testing.T, test func(*project)) { onCLIs(t, clisFor(t.Name()), test) }

// onBoth is for what Terraform and OpenTofu do in different ways.
func onBoth(t *testing.T, test func(*project)) { onCLIs(t, tfrun.CLIs, test) }

func onCLIs(t *testing.T, clis []string, test func(*project)) {
	t.Parallel()
	for _, cli := range clis {
		t.Run(cli, func(t *testing.T) { test(newProject(t, cli)) })
	}
}

// onEitherAndOnKubectl is onEither, and one more run in a cluster of engine kubectl.
func onEitherAndOnKubectl(t *testing.T, kubectlCLI string, test func(*project)) {
	onEither(t, test)
	t.Run("engine kubectl", func(t *testing.T) { test(newKubectlProject(t, kubectlCLI)) })
}
