// Package terraform joins a folder of your own .tf files and local modules to a stack.
package terraform

import (
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
)

// Config names the folder. In the project file, a plain string is its path.
type Config struct {
	// Dir holds a root module with no backend. Its blocks keep their addresses.
	Dir string `json:"dir"`
	// Variables are values for the folder's input variables, as in a .tfvars file.
	Variables map[string]any `json:"variables"`
}

// UnmarshalText reads the project file's short form.
func (c *Config) UnmarshalText(text []byte) error {
	*c = Config{Dir: string(text)}
	return nil
}

// Folder is Terraform of your own in a stack. Depending on it means waiting for all its resources and modules.
type Folder struct {
	kit.Construct
	constructs.IConstruct
}

// New joins a folder to a stack, which takes one.
func New(scope constructs.Construct, id string, config Config) (*Folder, error) {
	folder := &Folder{}
	err := kit.Build(folder, scope, id, kit.Spec{Kind: "terraform", Config: &config}, func(b *kit.Builder) {
		switch {
		case config.Dir == "":
			b.Problems.Required("dir", config.Dir)
		case expr.Deferred(config.Dir):
			b.Problems.Field("dir", "must be known at synthesis, so it cannot hold a token")
		default:
			b.Problems.Add("", b.JoinFolder(config.Dir, b.Map("variables", config.Variables)))
		}
	})
	if err != nil {
		return nil, err
	}
	return folder, nil
}

// Expression returns a cdktf token for any Terraform expression, such as module.db.host, to use as text.
// Synthesis checks what it refers to.
func (f *Folder) Expression(source string) string { return kit.Expression(f, source) }

// Value is Expression for a whole value in a chart's values or in an object. It keeps its type, such as a list.
// Only fluxstack's constructs take it.
func (f *Folder) Value(source string) any { return expr.Expr(f.Expression(source)).Value() }

// Block returns one of the folder's resources, data sources or modules, for DependsOn.
func (f *Folder) Block(address string) cdktf.ITerraformDependable { return kit.Block(f, address) }
