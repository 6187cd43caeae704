package tfdoc

import (
	"encoding/json"
	"io"
	"os"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
)

// Read reads a Terraform JSON file.
func Read(path string) (map[string]any, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(string(content))
}

// parse keeps numbers as they are written.
func parse(text string) (tree map[string]any, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	return tree, err
}

// Write writes a tree as indented JSON with sorted keys.
func Write(w io.Writer, tree map[string]any) error {
	_, err := io.WriteString(w, expr.GuardQuotes(marshal(tree, "  "))+"\n")
	return err
}

func marshal(value any, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		panic(err) // blocks hold only strings, numbers and checked data
	}
	return strings.TrimSuffix(text.String(), "\n")
}
