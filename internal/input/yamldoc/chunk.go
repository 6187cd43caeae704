package yamldoc

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// chunk is the text of one document, and the number of lines above it.
type chunk struct {
	file, text string
	offset     int
}

func (c chunk) at(line int) problem.Position {
	return problem.Position{File: c.file, Line: c.offset + line}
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
	rest, found := strings.CutPrefix(line, marker)
	return found && (rest == "" || strings.IndexByte(" \t\n#", rest[0]) >= 0)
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
		err = decoder.Decode(&rest)
		if errors.Is(err, io.EOF) {
			return document.Content[0], nil
		}
	}
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return nil, c.syntaxError(err)
}
