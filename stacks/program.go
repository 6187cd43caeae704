package stacks

import (
	"fmt"
	"os"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/cli/report"
)

// New adds an empty stack. Unlike cdktf's own, its local state has a relative path, so its output is the same
// on every machine. One of cdktf's backends, added to the stack, takes its place.
func New(scope constructs.Construct, name string) (cdktf.TerraformStack, error) {
	return cdk.NewStack(scope, name, "", nil)
}

// After is cdktf's AddDependency, with an error in place of a panic. Where both stacks describe the same cluster in
// the same way, an object may then move between them without being deleted.
func After(stack, first cdktf.TerraformStack) error { return cdk.DependOnStack(stack, first) }

// AddPlatforms lets Terraform run a stack's folder on other platforms than this machine's, such as linux_amd64
// or darwin_arm64. Synthesis builds the provider for each.
func AddPlatforms(stack cdktf.TerraformStack, platforms ...string) error {
	return cdk.AddPlatforms(stack, platforms)
}

// Main is all of a program's main function. It synthesizes what build adds to an App, prints a summary, and
// on failure prints a plain error, leaves the previous output whole and exits with status 1.
func Main(build func(cdktf.App) error) {
	err := synthesize(build)
	cdk.Stop()
	if err != nil {
		_, _ = fmt.Fprintln(os.Stderr, report.Error(os.Stderr, err))
		os.Exit(1)
	}
}

func synthesize(build func(cdktf.App) error) error {
	app, err := cdk.NewApp(cdk.AppOptions{Publishes: true})
	if err != nil {
		return err
	}
	defer app.Close()
	if err := cdk.Guard(func() error { return build(app.App) }); err != nil {
		return err
	}
	return report.Publish(os.Stdout, app)
}
