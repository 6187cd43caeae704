package kit

import (
	"regexp"
	"slices"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

func (b *Builder) document() *tfdoc.Document { return b.node.Declared.Terraform }

// AddResource declares a managed resource, after others of this construct. Its name is part of its address in state.
func (b *Builder) AddResource(name string, block tf.Block, after ...*tf.Resource) *tf.Resource {
	return b.document().Add(name, block, after...)
}

// AddProvider declares a provider block, which constructs with the same alias share. It returns the block's reference.
func (b *Builder) AddProvider(provider tf.Provider) string { return b.document().Declare(provider) }

// RequireProvider gives the source and versions of a provider, by its local name.
func (b *Builder) RequireProvider(name string, requirement tf.Requirement) {
	b.document().Required[name] = requirement
}

// AddOutput declares an output value.
func (b *Builder) AddOutput(name string, output tf.Output) { b.document().Outputs[name] = output }

var (
	variableName      = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
	reservedVariables = []string{
		"_", "count", "depends_on", "for_each", "lifecycle", "locals", "provider", "providers", "source", "version",
	}
)

// AddVariable declares an input variable, and returns the reference to it.
func (b *Builder) AddVariable(name string, variable tf.Variable) (expr.Expr, error) {
	var problems problem.List
	if !variableName.MatchString(name) {
		problems.Field("variable", "%q is not a Terraform variable's name; use letters, digits, '_' and '-'", name)
	}
	if slices.Contains(reservedVariables, name) {
		problems.Field("variable", "Terraform reserves the name %s; choose another, such as app_%[1]s", name)
	}
	b.document().AddVariable(name, variable)
	reference := expr.Expr("var." + name)
	if variable.Sensitive && b.node.Stack.Declares(string(reference)) {
		// The user's own declaration is the one that counts, and may not say so.
		reference = expr.New("sensitive(%s)", reference)
	}
	return reference, problems.Err()
}

// AddFile writes a file beside cdk.tf.json, and returns its path from the stack's folder.
func (b *Builder) AddFile(name string, content []byte) string {
	return b.document().AddFile(name, tfdoc.File{Content: content})
}

// AddSecretFile writes a private file, which a saved plan does not copy. It returns the expression for its content.
func (b *Builder) AddSecretFile(name string, content []byte) expr.Expr {
	return b.document().AddSecretFile(name, content)
}

// AddSecretValues returns a sensitive map of a Secret's values in base64, none of which stands in cdk.tf.json.
// With writeOnly, only a write-only attribute may read the map, and its variables stay out of saved plans.
func (b *Builder) AddSecretValues(name string, secret apply.Object, writeOnly bool) expr.Expr {
	return b.document().AddSecretValues(name, secret, writeOnly)
}

// AddChart writes a chart of apply.ChartVersion, and returns its path. Its files are keyed by their path in it.
func (b *Builder) AddChart(name string, files map[string]string) string {
	return b.document().AddChart(name, name, files)
}

// Move gives a resource what state holds under a hand-written address.
func (b *Builder) Move(from string, to *tf.Resource) {
	b.document().Moves = append(b.document().Moves, tfdoc.Move{From: from, To: to.Address()})
}

// TakeOver drops hand-written resources or modules from state, and leaves their objects for this construct to adopt.
func (b *Builder) TakeOver(addresses ...string) {
	b.node.Declared.TakesOver = append(b.node.Declared.TakesOver, addresses...)
	b.document().Forgets = append(b.document().Forgets, addresses...)
}

// Reference returns the local name of a user's provider, and what a resource's provider argument takes for it.
func (b *Builder) Reference(provider cdktf.TerraformProvider) (name, reference string, err error) {
	return b.node.Stack.Reference(provider)
}

// Preview returns the Terraform template that text with tokens resolves to for now.
func (b *Builder) Preview(text string) string { return b.node.Stack.Preview(text) }

// WaitsForResource reports whether text is known only once a resource or a module of the stack is applied.
func (b *Builder) WaitsForResource(text string) bool {
	return expr.Deferred(text) && (resourceReference.MatchString(b.Preview(text)) || b.node.Stack.WaitsForFolder(text))
}

var resourceReference = regexp.MustCompile(`(^|[^\w.])(module|[a-z0-9]+_\w+)\.[A-Za-z_]`)

// JoinFolder makes the construct stand for a folder of the user's own .tf files, which joins the stack.
// It takes values for the folder's variables, or nil.
func (b *Builder) JoinFolder(name string, variables map[string]any) error {
	return b.node.Join(expr.Plain(name), variables)
}

// SynthesizeModule returns the Terraform JSON, with no backend, of a stack that fill builds in an App of its own.
func (b *Builder) SynthesizeModule(fill func(cdktf.TerraformStack) error) ([]byte, error) {
	return cdk.SynthesizeModule(b.Dir(), fill)
}
