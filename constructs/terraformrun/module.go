package terraformrun

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclparse"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/safeurl"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// module is Terraform code, ready for the operator.
type module struct {
	inline string
	files  map[string]string
	// variables is nil when the code is out of sight.
	variables map[string]variable
}

func (m module) needsConfigMap() bool { return m.files != nil }

type variable struct {
	position problem.Position
	required bool
	// parsed says that Terraform reads the variable's TF_VAR_ as an expression.
	parsed bool
}

const jsonFile = "main.tf.json"

func readModule(b *kit.Builder, source Module) (m module) {
	isOne := b.Problems.ExactlyOne("module", map[string]bool{
		"inline": source.Inline != "", "folder": source.Folder != "",
		"git": source.Git != "", "stack": source.Stack != nil,
	})
	if !isOne {
		return m
	}
	var err error
	folder := b.Label + " (module)"
	switch {
	case source.Git != "":
		if safeurl.HoldsCredentials(source.Git) {
			b.Problems.Field("module", "its URL holds a password or a token, which would land in state; "+
				"leave out all up to the @, and any sshkey")
		}
		return m
	case source.Folder != "":
		folder = source.Folder
		m.files, err = readFolder(b, folder)
	case source.Stack != nil:
		m.files, err = synthesize(b, source)
	case strings.HasPrefix(strings.TrimSpace(source.Inline), "{"):
		// The operator would save inline text as a .tf file.
		m.files = map[string]string{jsonFile: source.Inline}
	default:
		m.inline = source.Inline
	}
	if err != nil {
		b.Problems.Add("module", err)
		return m
	}
	code := m.files
	if code == nil {
		code = map[string]string{"main.tf": m.inline}
	}
	size := 0
	for _, text := range code {
		size += len(text)
	}
	if size > kube.MaxDataBytes {
		b.Problems.Field("module", "holds %d bytes, and a ConfigMap takes at most 1 MiB; use a Git source", size)
		return m
	}
	m.variables, err = inspect(folder, code)
	b.Problems.Add("module", err)
	return m
}

func readFolder(b *kit.Builder, folder string) (map[string]string, error) {
	entries, err := b.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	var problems problem.List
	for _, entry := range entries {
		name := entry.Name()
		shown := path.Join(folder, name)
		info, err := b.Stat(shown)
		isHidden := strings.HasPrefix(name, ".") && name != ".terraform.lock.hcl"
		switch {
		case isHidden, strings.Contains(name, ".tfstate"), strings.HasSuffix(name, "~"):
		case err == nil && info.IsDir():
			if !slices.Contains([]string{"tests", "examples", "docs"}, name) {
				problems.At(problem.Position{File: shown},
					"is a subfolder, which a ConfigMap cannot hold; flatten the module, or use a Git source")
			}
		case strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars"):
			problems.At(problem.Position{File: shown},
				"may hold secrets, which do not belong in a ConfigMap; move its values to variables or secretVariables")
		default:
			text, err := b.ReadText(shown)
			problems.Add("", err)
			problems.Add("", kube.CheckDataKey(name))
			files[name] = expr.Literal(text)
		}
	}
	return files, problems.Err()
}

func synthesize(b *kit.Builder, source Module) (map[string]string, error) {
	text, err := b.SynthesizeModule(source.Stack)
	if err != nil {
		return nil, err
	}
	return map[string]string{jsonFile: expr.Literal(string(text))}, nil
}

var (
	topLevel     = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "variable", LabelNames: []string{"name"}}}}
	variableBody = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "type"}, {Name: "default"}}}
)

// inspect parses the module, and returns its variables.
func inspect(folder string, code map[string]string) (map[string]variable, error) {
	variables := map[string]variable{}
	var diagnostics hcl.Diagnostics
	parser := hclparse.NewParser()
	for _, name := range slices.Sorted(maps.Keys(code)) {
		parse := parser.ParseHCL
		if strings.HasSuffix(name, ".tf.json") {
			parse = parser.ParseJSON
		} else if !strings.HasSuffix(name, ".tf") {
			continue
		}
		file, faults := parse([]byte(withoutExpressions(code[name])), path.Join(folder, name))
		if len(faults) > 1 && strings.HasSuffix(name, ".json") {
			// The rest follow from the first, and one of them blames line 1.
			faults = faults[:1]
		}
		diagnostics = diagnostics.Extend(faults)
		if faults.HasErrors() {
			continue
		}
		content, _, faults := file.Body.PartialContent(topLevel)
		diagnostics = diagnostics.Extend(faults)
		for _, block := range content.Blocks {
			variables[block.Labels[0]] = readVariable(block)
		}
	}
	if len(parser.Files()) == 0 && diagnostics == nil {
		return nil, fmt.Errorf("%s holds no .tf or .tf.json file", folder)
	}
	var problems problem.List
	for _, fault := range diagnostics.Errs() {
		var d *hcl.Diagnostic
		if errors.As(fault, &d) && d.Subject != nil {
			problems.At(startOf(*d.Subject), "%s: %s", d.Summary, d.Detail)
		}
	}
	if problems != nil {
		return nil, problems
	}
	return variables, nil
}

func readVariable(block *hcl.Block) variable {
	body, _, _ := block.Body.PartialContent(variableBody)
	v := variable{position: startOf(block.DefRange), required: body.Attributes["default"] == nil}
	if declared := body.Attributes["type"]; declared != nil {
		v.parsed = !slices.Contains([]string{"string", "number", "bool"}, hcl.ExprAsKeyword(declared.Expr))
	}
	return v
}

func startOf(r hcl.Range) problem.Position {
	return problem.Position{File: r.Filename, Line: r.Start.Line}
}

// withoutExpressions puts a word in place of each token, which parses wherever a value may stand.
func withoutExpressions(code string) string {
	var text strings.Builder
	for _, segment := range expr.Split(code) {
		if segment.Expression {
			segment.Text = "token"
		}
		text.WriteString(segment.Text)
	}
	return text.String()
}
