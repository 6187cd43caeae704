package secretvalue_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

// resolve runs use inside a construct, and returns its problems.
func resolve(use func(*kit.Builder)) error {
	return synthtest.Error(func(stack cdktf.TerraformStack) error {
		err := kit.Build(&kit.Group{}, stack, "demo", kit.Spec{}, use)
		return err
	})
}

func TestAFileIsReadByTerraformAndALineLosesItsEnding(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{"token": "hunter2\n"}))
	testkit.OK(t, resolve(func(b *kit.Builder) {
		resolved := secretvalue.Resolve(b, "token", value.File("token"))
		testkit.Equal(t, string(resolved.Content), "hunter2\n")
		testkit.Equal(t, expr.Quote(resolved.Base64), `filebase64("${local.fluxstack_project}/token")`)
		testkit.Contains(t, string(expr.Quote(secretvalue.Line(b, "token", value.File("token")))), "chomp(sensitive(")
	}))
}

func TestLiteralCredentialsAndUnusableFilesAreRefused(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{"large": strings.Repeat("x", kube.MaxDataBytes+1), "locked": "\x00GITCRYPT"}))
	testkit.Refused(t, resolve(func(b *kit.Builder) {
		secretvalue.Credential(b, "a", value.Text("hunter2"))
		secretvalue.Resolve(b, "b", value.File("large"))
		secretvalue.Resolve(b, "c", value.File("locked"))
		secretvalue.Resolve(b, "d", value.Variable("a b"))
		secretvalue.Resolve(b, "e", value.Variable("version"))
	}), "a: would stand in cdk.tf.json", "b: large holds 1048577 bytes", "locked:1: is still encrypted",
		"is not a Terraform variable's name", "reserves the name version")
}
