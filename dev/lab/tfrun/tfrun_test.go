//go:build cluster

package tfrun_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/lab/tfrun"
)

func TestChangesListsWhatAPlanWouldDo(t *testing.T) {
	const before = `
ephemeral "tls_private_key" "key" { algorithm = "ED25519" }
resource "random_id" "replaced" { byte_length = 1 }
resource "random_id" "old" { byte_length = 1 }
output "length" { value = random_id.old.byte_length }
`
	const after = `
ephemeral "tls_private_key" "key" { algorithm = "ED25519" }
resource "random_id" "replaced" { byte_length = 2 }
resource "random_id" "new" { byte_length = 1 }
moved {
  from = random_id.old
  to   = random_id.new
}
`
	for _, cli := range tfrun.CLIs {
		t.Run(cli, func(t *testing.T) {
			tf := labtest.Terraform(t, cli, before)
			if _, err := tf.Apply(t.Context()); err != nil {
				t.Fatal(err)
			}
			if outputs, err := tf.Outputs(t.Context()); err != nil || outputs["length"] != 1.0 {
				t.Errorf("outputs = %v, %v", outputs, err)
			}
			if err := os.WriteFile(filepath.Join(tf.Dir, "main.tf"), []byte(after), 0o600); err != nil {
				t.Fatal(err)
			}
			plan, err := tf.Plan(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			got, want := plan.Changes(), []string{"move random_id.new", "replace random_id.replaced"}
			if !slices.Equal(got, want) {
				t.Errorf("changes = %q, want %q", got, want)
			}
			if plan.Empty {
				t.Error("a plan with changes is called empty")
			}
			if _, err := tf.Apply(t.Context(), plan.File); err != nil {
				t.Fatal(err)
			}
			if next, err := tf.SavePlan(t.Context()); err != nil || !next.Empty {
				t.Errorf("after the apply, the plan is %+v, %v", next, err)
			}
			if _, err := tf.Apply(t.Context(), "-var=nope=1"); err == nil || !strings.Contains(err.Error(), "undeclared variable") {
				t.Errorf("the error lacks the CLI's output: %v", err)
			}
		})
	}
}
