package tffolder

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// edit replaces some bytes in the copy of a file.
type edit struct {
	start, end int
	text       string
}

// edited returns the file's copy. Each line keeps its number, so that Terraform's messages hold for the original.
func (f *file) edited() []byte {
	slices.SortFunc(f.edits, func(a, b edit) int { return a.start - b.start })
	var out []byte
	done := 0
	for _, e := range f.edits {
		if e.start < done {
			continue
		}
		lineEnds := strings.Repeat("\n", bytes.Count(f.content[e.start:e.end], []byte("\n")))
		out = append(append(out, f.content[done:e.start]...), e.text+lineEnds...)
		done = e.end
	}
	return append(out, f.content[done:]...)
}

// detour returns the way between the copies of two places, and whether it differs from that between the originals.
func (r *reader) detour(from, to, written string) (way string, differs bool) {
	way, _ = filepath.Rel(r.place(from), r.place(to))
	return filepath.ToSlash(way), way != filepath.Clean(written)
}

// call reads the module that a source names, if that is a local one.
func (f *file) call(source hcl.Expression) *Module {
	written := textOf(source)
	if !strings.HasPrefix(written, "./") && !strings.HasPrefix(written, "../") {
		return nil
	}
	dir, err := filepath.EvalSymlinks(filepath.Join(f.dir, written))
	if err != nil {
		f.problems.At(at(source.Range()), "%v", yamldoc.Named(written, err))
		return nil
	}
	called, err := f.module(dir)
	if err != nil {
		f.problems.At(at(source.Range()), "%v", err)
	}
	if way, differs := f.detour(f.dir, dir, written); differs {
		if !strings.HasPrefix(way, "../") {
			way = "./" + way
		}
		f.edits = append(f.edits, edit{source.Range().Start.Byte, source.Range().End.Byte, strconv.Quote(way)})
	}
	return called
}

// textOf is empty for all but a constant string.
func textOf(expression hcl.Expression) string {
	value, diagnostics := expression.Value(nil)
	if diagnostics.HasErrors() || value.Type() != cty.String || value.IsNull() {
		return ""
	}
	return value.AsString()
}

// pathAbove matches a path that climbs out of a folder, as far as it is constant. Before it stands the folder's name, or
// a function that takes a path from the root module.
var pathAbove = regexp.MustCompile(
	`(?:[^$]\$\{\s*path\.(module|root|cwd)\s*\}/|\b(?:template)?file\w*\(\s*\\?")((?:\./)?\.\.(?:/[^"'\\$%*\s]*)?)["'\\$%*\s]`)

// takeFilesAbove copies what the file reads outside its own module's folder.
func (f *file) takeFilesAbove() {
	code := f.withoutComments()
	for _, match := range pathAbove.FindAllSubmatchIndex(code, -1) {
		from, start, end := f.root, match[4], match[5]
		if match[2] >= 0 && string(code[match[2]:match[3]]) == "module" {
			from = f.dir
		}
		written := string(code[start:end])
		if cut := strings.LastIndex(written, "/"); code[end] != '"' && code[end] != '\\' && cut >= 0 {
			// The name may go on, so all of its folder is needed.
			written, end = written[:cut], start+cut
		}
		written = strings.TrimSuffix(written, "/")
		end = min(end, start+len(written))
		target := filepath.Join(from, written)
		position := problem.Position{File: f.name, Line: 1 + bytes.Count(code[:start], []byte("\n"))}
		if name := filepath.Base(target); isState(name) || slices.Contains(neverCopied, name) {
			f.problems.At(position, "%s is never copied to the stack's folder; pass its path in a variable", written)
		} else if err := f.copy(target); err != nil {
			f.problems.At(position, "%v", err)
		}
		if way, differs := f.detour(from, target, written); differs {
			f.edits = append(f.edits, edit{start, end, way})
		}
	}
}

// withoutComments keeps the place of every other byte.
func (f *file) withoutComments() []byte {
	if f.isJSON || !bytes.Contains(f.content, []byte("..")) {
		return f.content
	}
	code := bytes.Clone(f.content)
	tokens, _ := hclsyntax.LexConfig(f.content, f.name, hcl.InitialPos) // it has been parsed
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment {
			copy(code[token.Range.Start.Byte:], bytes.ReplaceAll(token.Bytes, []byte("."), []byte(" ")))
		}
	}
	return code
}
