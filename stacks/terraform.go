package stacks

import (
	"slices"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/constructs/terraform"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/input/configfile"
)

// folderPart is the key of a stack's own Terraform, and its name in dependsOn.
const folderPart = "terraform"

// addTerraform comes first, since clusters and parts may depend on the folder.
func (b *builder) addTerraform() {
	b.report("", cdk.StackOf(b.Stack).AddExpressions(b.config, b.position))
	if b.config.Terraform == nil {
		return
	}
	var err error
	b.Terraform, err = terraform.New(b.Stack, folderPart, *b.config.Terraform)
	b.report(folderPart, err)
	if err == nil {
		b.Parts[folderPart] = b.Terraform
		cdk.SetOrigin(b.Terraform, b.position(folderPart))
	}
}

// inFolder returns what a name in dependsOn stands for in the stack's own Terraform. others are the names that
// dependsOn also takes there.
func (b *builder) inFolder(path, name string, others []string) []cdktf.ITerraformDependable {
	addresses := cdk.StackOf(b.Stack).Dependables()
	switch {
	case b.Terraform == nil && b.config.Terraform != nil:
		// The folder has had its own message.
	case b.Terraform != nil && name == folderPart:
		return []cdktf.ITerraformDependable{b.Terraform}
	case slices.Contains(addresses, name):
		return []cdktf.ITerraformDependable{cdk.Address(name)}
	default:
		b.fail(path+".dependsOn", "there is no %s%s", name, suggestPart(name, slices.Concat(others, addresses)))
	}
	return nil
}

// explainExpression rewords a problem that quotes an expression's token, as one does where a path or a name is wanted.
func explainExpression(p problem.Problem, path string) problem.Problem {
	source, quotesToken := expr.Source(p.File + p.Message)
	if !quotesToken {
		return p
	}
	p.Message = configfile.MustBeKnown
	if _, isFile := expr.Source(p.File); isFile {
		p.Position, p.Field, p.Message = problem.Position{}, path, "the path "+source+" "+p.Message
	}
	return p
}
