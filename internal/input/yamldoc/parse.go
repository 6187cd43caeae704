// Package yamldoc reads YAML and JSON as kubectl does, and remembers where each value was written.
package yamldoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	strictjson "sigs.k8s.io/json"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/parallel"
)

// Document is one non-empty document of a file.
type Document struct {
	// Data holds maps, slices, strings, int64, uint64, float64, bool, nil and Placeholder.
	Data any
	// HasPlaceholder tells whether Data holds a Placeholder.
	HasPlaceholder bool
	Position       problem.Position
	source         chunk
}

// Placeholder is an unquoted scalar of the form ${name}. Unlike a quoted one, it may become a number.
type Placeholder string

// Options change how strings are read.
type Options struct {
	// Tokens leaves cdktf tokens alive. It is for text in Go programs; text from files is literal.
	Tokens bool
	// Placeholders keeps unquoted ${name} scalars apart from strings.
	Placeholders bool
	// StrictMerges refuses a << that changes a key above it. kubectl and Helm let it, and YAML's own rules do not.
	StrictMerges bool
}

// chunk is the text of one document, and the number of lines above it.
type chunk struct {
	file, text string
	offset     int
}

func (c chunk) at(line int) problem.Position {
	return problem.Position{File: c.file, Line: c.offset + line}
}

// Parse reads every document of a file. It returns the good ones even when others have problems.
func Parse(name, text string, options Options) ([]Document, error) {
	type result struct {
		documents []Document
		err       error
	}
	chunks, aliases := split(name, text), newAllowance(aliasBytes, text)
	results := parallel.Map(chunks, func(c chunk) (r result) {
		// The document that used up the allowance has said so.
		if aliases.spent.Load() <= aliases.limit {
			r.documents, r.err = c.parse(options, aliases)
		}
		return r
	})
	documents := make([]Document, 0, len(chunks))
	var problems problem.List
	for _, r := range results {
		documents = append(documents, r.documents...)
		problems.Add("", r.err)
	}
	return documents, problems.Err()
}

// split cuts text at document markers, which YAML allows nowhere else at the start of a line.
func split(name, text string) []chunk {
	// Files joined with cat bring their byte order marks along.
	text = strings.ReplaceAll(text, "\n\ufeff", "\n")
	var chunks []chunk
	start, startLine, position, lineNumber := 0, 0, 0, 0
	cut := func(skip int) {
		chunks = append(chunks, chunk{file: name, text: text[start:position], offset: startLine})
		start, startLine = position+skip, lineNumber
	}
	for line := range strings.Lines(text) {
		switch {
		case hasMarker(line, "---") || hasMarker(line, "..."):
			cut(len("---"))
		case strings.HasPrefix(line, "%YAML "):
			cut(len(strings.TrimRight(line, "\n")))
		}
		position += len(line)
		lineNumber++
	}
	cut(0)
	return chunks
}

func hasMarker(line, marker string) bool {
	return strings.HasPrefix(line, marker) && (len(line) == len(marker) || strings.IndexByte(" \t\n#", line[len(marker)]) >= 0)
}

func (c chunk) parse(options Options, aliases *allowance) ([]Document, error) {
	if values := c.jsonValues(); values != nil {
		return parseJSON(values, options)
	}
	root, err := c.node()
	if err != nil || root == nil {
		return nil, err
	}
	if err := aliases.check(c, root); err != nil {
		return nil, err
	}
	converter := converter{source: c, options: options}
	data := converter.value(root, 0)
	if converter.problems != nil || data == nil {
		return nil, converter.problems.Err()
	}
	return []Document{{Data: data, HasPlaceholder: converter.sawPlaceholder, Position: c.at(root.Line), source: c}}, nil
}

// node returns the chunk's syntax tree, or nil when it holds only comments.
func (c chunk) node() (*yaml.Node, error) {
	root, err := c.decode()
	if strings.Contains(c.text, noBreakSpace) {
		err = c.checkPasted(root, err)
	}
	return root, err
}

func (c chunk) decode() (*yaml.Node, error) {
	if strings.TrimSpace(c.text) == "" {
		return nil, nil
	}
	var document, rest yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(c.text))
	err := decoder.Decode(&document)
	if err == nil {
		// Without a second read, whatever follows a finished document would be dropped in silence.
		if err = decoder.Decode(&rest); errors.Is(err, io.EOF) {
			return document.Content[0], nil
		}
	}
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return nil, c.syntaxError(err)
}

// Root returns the syntax tree of a file that must hold one document, or nil when it holds none.
func Root(name, text string) (*yaml.Node, error) {
	var root *yaml.Node
	for _, c := range split(name, text) {
		c.text, c.offset = strings.Repeat("\n", c.offset)+c.text, 0
		node, err := c.node()
		switch {
		case err != nil:
			return nil, err
		case node != nil && root != nil:
			return nil, problem.InFile(c.at(node.Line), "a second document starts here; this file takes one")
		case node != nil:
			root = node
		}
	}
	if root == nil {
		return nil, nil
	}
	return root, newAllowance(aliasBytes, text).check(chunk{file: name}, root)
}

var (
	parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownAlias  = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	tabIndent     = regexp.MustCompile(`^ *\t`)
	conflictMark  = regexp.MustCompile(`^(<{7}|={7}|>{7})( |$)`)
	bareTemplate  = regexp.MustCompile(`^[^"'#]*\{\{`)
	flowVariable  = regexp.MustCompile(`[{\[,][^"']*\$\{\w`)
)

const unrenderedTemplate = "{{ }} here is a template that was never rendered; render it first, or quote it if it is text"

// strayAlias leaves out the name, which may be a password.
const strayAlias = "a value starts with *, which YAML takes for an alias, but no anchor above has its name; put it in quotes if it is text"

// lineOfAlias finds what the parser does not say. An @ is as harmless as a * in comments and text, and an
// error with a line where a value starts.
func (c chunk) lineOfAlias(name string) int {
	marked := regexp.MustCompile(`\*(`+regexp.QuoteMeta(name)+`([^\w-]|$))`).ReplaceAllString(c.text, "@$1")
	match := parserMessage.FindStringSubmatch(fmt.Sprint(yaml.Unmarshal([]byte(marked), &yaml.Node{})))
	line, _ := strconv.Atoi(match[1])
	return max(line, 1)
}

func (c chunk) syntaxError(err error) error {
	if err == nil {
		return problem.InFile(c.at(1), "holds two documents with no --- between them")
	}
	match := parserMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(match[1])
	line = max(line, 1)
	if strings.Contains(match[2], "max depth") {
		return tooDeep(c.at(line))
	}
	if alias := unknownAlias.FindStringSubmatch(match[2]); alias != nil {
		return problem.InFile(c.at(c.lineOfAlias(alias[1])), "%s", strayAlias)
	}
	// The parser may name the line where the enclosing block began, so the cause is sought from there on.
	for i, text := range strings.Split(c.text, "\n") {
		switch {
		case conflictMark.MatchString(text):
			return problem.InFile(c.at(i+1), "holds an unresolved merge conflict")
		case strings.HasPrefix(text, "```"):
			return problem.InFile(c.at(i+1), "is a Markdown fence; remove it")
		case strings.HasPrefix(strings.TrimSpace(text), "// ") && strings.ContainsAny(strings.TrimSpace(c.text)[:1], "{/"):
			return problem.InFile(c.at(i+1), "is a // comment, which JSON does not have; remove it")
		case i+1 < line:
		case tabIndent.MatchString(text):
			return problem.InFile(c.at(i+1), "is indented with a tab; YAML takes only spaces")
		case bareTemplate.MatchString(text):
			return problem.InFile(c.at(i+1), "%s", unrenderedTemplate)
		case flowVariable.MatchString(text) && strings.Contains(match[2], "expected ','"):
			return problem.InFile(c.at(i+1), "a ${variable} inside { } or [ ] must be quoted")
		}
	}
	if strings.Contains(match[2], "expected alphabetic or numeric character") {
		return problem.InFile(c.at(line), "a value starts with * or &, which YAML takes for an alias or an anchor; put it in quotes")
	}
	return problem.InFile(c.at(line), "is not valid YAML: %s", match[2])
}

// jsonValues cuts a stream of JSON objects apart, or returns nil when the chunk is not one.
func (c chunk) jsonValues() []chunk {
	if !strings.HasPrefix(strings.TrimSpace(c.text), "{") {
		return nil
	}
	var values []chunk
	decoder := json.NewDecoder(strings.NewReader(c.text))
	counted, lines := 0, c.offset
	for {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return values
		} else if err != nil {
			return nil
		}
		end := int(decoder.InputOffset())
		start := end - len(raw)
		lines += strings.Count(c.text[counted:start], "\n")
		counted = start
		values = append(values, chunk{file: c.file, text: c.text[start:end], offset: lines})
	}
}

func parseJSON(values []chunk, options Options) ([]Document, error) {
	var documents []Document
	var problems problem.List
	for _, c := range values {
		var data any
		repeated, err := strictjson.UnmarshalStrict([]byte(c.text), &data, strictjson.DisallowDuplicateFields)
		if err = errors.Join(append(repeated, err)...); err != nil {
			problems.At(c.at(1), "is not valid JSON: %v", err)
			continue
		}
		if depth(data) > MaxDepth {
			problems.Add("", tooDeep(c.at(1)))
			continue
		}
		if data = wholeNumbers(data); !options.Tokens {
			data = jsondata.MapStrings(data, expr.Literal)
		}
		documents = append(documents, Document{Data: data, Position: c.at(1), source: c})
	}
	return documents, problems.Err()
}
