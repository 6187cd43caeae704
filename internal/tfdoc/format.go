package tfdoc

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
)

const indentStep = "  "

// formatted is JSON that is ready for its place in the file. encoding/json would parse it all again.
type formatted string

// Read reads a Terraform JSON file.
func Read(path string) (map[string]any, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(bytes.NewReader(content))
}

// parse keeps numbers as they are written.
func parse(text io.Reader) (tree map[string]any, err error) {
	decoder := json.NewDecoder(text)
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	return tree, err
}

// Write writes a tree as indented JSON with sorted keys.
func Write(w io.Writer, tree map[string]any) error {
	out := bufio.NewWriterSize(w, 1<<16)
	writeValue(out, tree, "")
	put(out, "\n")
	return out.Flush()
}

// put leaves errors to Flush, which reports the first.
func put(out *bufio.Writer, texts ...string) {
	for _, text := range texts {
		_, _ = out.WriteString(expr.GuardQuotes(text))
	}
}

func writeValue(out *bufio.Writer, value any, indent string) {
	inner, separator := indent+indentStep, "\n"
	switch v := value.(type) {
	case formatted:
		put(out, string(v))
		return
	case map[string]any:
		if len(v) > 0 {
			put(out, "{")
			for _, key := range slices.Sorted(maps.Keys(v)) {
				put(out, separator, inner, quote(key), ": ")
				writeValue(out, v[key], inner)
				separator = ",\n"
			}
			put(out, "\n", indent, "}")
			return
		}
	case []any:
		if len(v) > 0 {
			put(out, "[")
			for _, item := range v {
				put(out, separator, inner)
				writeValue(out, item, inner)
				separator = ",\n"
			}
			put(out, "\n", indent, "]")
			return
		}
	}
	put(out, marshal(value, indent))
}

func quote(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return marshal(text, "")
	}
	return `"` + text + `"`
}
