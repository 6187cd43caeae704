package labtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/tfrun"
)

// Terraform writes config to main.tf in a new folder, and initializes it.
func Terraform(t testing.TB, cli, config string) *tfrun.Runner {
	t.Helper()
	Require(t, cli)
	tf, err := tfrun.New(cli, t.TempDir(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(tf.Dir, "main.tf"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := tf.Init(t.Context()); err != nil {
		t.Fatal(err)
	}
	return tf
}
