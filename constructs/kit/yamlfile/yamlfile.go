// Package yamlfile reads a user's YAML or JSON, with errors that give the file and the line. For Kubernetes objects,
// use the package manifest.
package yamlfile

import (
	"errors"

	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// Document is one non-empty document of a file.
type Document struct {
	// Data holds maps, lists, strings, int64, uint64, float64, bool and nil. Its text is literal.
	Data any
	// Position is where the document starts.
	Position problem.Position

	parsed yamldoc.Document
}

// Locate returns where a path of keys and indexes was written, or the nearest place above it.
func (d Document) Locate(path ...string) problem.Position { return d.parsed.Locator()(path...) }

// Read returns the documents of a file, by the rules of kubectl and Helm. It refuses a repeated key, and a << on
// which YAML readers disagree.
func Read(b *kit.Builder, name string) ([]Document, error) {
	text, err := b.ReadText(name)
	if err != nil {
		return nil, err
	}
	all, err := yamldoc.Parse(name, text, yamldoc.Options{StrictMerges: true})
	if err != nil {
		return nil, err
	}
	documents := make([]Document, len(all))
	for i, parsed := range all {
		documents[i] = Document{Data: parsed.Data, Position: parsed.Position, parsed: parsed}
	}
	return documents, nil
}

// aliasBytes is what aliases may add to a file that another library expands.
const aliasBytes = 1 << 20

// Unmarshal fills a struct from another tool's file, such as Chart.yaml. It accepts all that sigs.k8s.io/yaml does,
// within our limits on aliases and depth.
func Unmarshal(name string, content []byte, into any) error {
	if err := yamldoc.CheckLimits(name, content, aliasBytes); err != nil {
		return err
	}
	err := yaml.Unmarshal(content, into)
	if err == nil {
		return nil
	}
	// Our own reader explains a fault more plainly.
	text, textErr := yamldoc.Text(name, content)
	_, syntaxErr := yamldoc.Root(name, text)
	if plainer := errors.Join(textErr, syntaxErr); plainer != nil {
		return plainer
	}
	return problem.InFile(problem.Position{File: name}, "%v", err)
}
