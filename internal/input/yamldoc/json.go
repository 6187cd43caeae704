package yamldoc

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	strictjson "sigs.k8s.io/json"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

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
		if err := errors.Join(append(repeated, err)...); err != nil {
			problems.At(c.at(1), "is not valid JSON: %v", err)
			continue
		}
		if depth(data) > MaxDepth {
			problems.Add("", tooDeep(c.at(1)))
			continue
		}
		data = wholeNumbers(data)
		if !options.Tokens {
			data = jsondata.MapStrings(data, expr.Literal)
		}
		documents = append(documents, Document{Data: data, Position: c.at(1), source: c})
	}
	return documents, problems.Err()
}

// wholeNumbers applies jsondata.Number throughout freshly decoded data, in place.
func wholeNumbers(data any) any {
	switch v := data.(type) {
	case float64:
		return jsondata.Number(v)
	case []any:
		for i, item := range v {
			v[i] = wholeNumbers(item)
		}
	case map[string]any:
		for key, value := range v {
			v[key] = wholeNumbers(value)
		}
	}
	return data
}

func depth(data any) int {
	deepest := 0
	switch v := data.(type) {
	case []any:
		for _, item := range v {
			deepest = max(deepest, 1+depth(item))
		}
	case map[string]any:
		for _, value := range v {
			deepest = max(deepest, 1+depth(value))
		}
	}
	return deepest
}
