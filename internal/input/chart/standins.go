package chart

import (
	"crypto/rand"
	"maps"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
)

// A value that only Terraform knows goes through the templates as a stand-in: one word of lower-case letters and
// digits, which no YAML needs to quote. Its token is put in after the output is parsed, so the real value cannot
// change an object's structure.
//
// A function that quotes text writes one letter of a stand-in as an escape. Each parser that reads the quoted text
// undoes one level of that. So the backslashes that are left say how often Terraform must escape the value, as it must
// for JSON inside a ConfigMap.

// The forms of a stand-in.
const (
	asText = "t"
	// asValue is a number, a boolean or the like where it is all of a field, and text elsewhere.
	asValue = "v"
	// asData is asValue that toJson or toYaml has put in quotes.
	asData = "d"
)

const (
	plainLetter   = "x"
	escapedLetter = `\u0078`
)

var (
	// opening is random, so that no chart can forge a stand-in.
	opening = "z" + strings.ToLower(rand.Text()[:12])
	// standInPattern captures the backslashes, the form and the number.
	standInPattern = regexp.MustCompile(opening + `(?:(\\+)u0078|x)([tvd])(\d+)z`)
	// quotedData is a stand-in asData with the quotes around it.
	quotedData = regexp.MustCompile(`\\*"` + opening + `\\+u0078d\d+z\\*"|` + standInPattern.String())
	// quotedValue is a stand-in asValue that a template has put in quotes.
	quotedValue = regexp.MustCompile(`(["']` + opening + plainLetter + `)` + asValue)
)

type standIn struct {
	// path leads to the value in the chart's values.
	path []string
	// text is the token for the value as text, and whole the one for a value that may be something else.
	text, whole string
	// source is the stand-in that this one was computed from.
	source *standIn
	// alone is true where the value holds nothing else, and so may be empty.
	alone bool
	word  string
}

func (s *standIn) field() string { return strings.Join(append([]string{"values"}, s.path...), ".") }

func (s *standIn) isDeferred() string { return s.field() + " is known only to Terraform" }

// standIns are those of one rendering.
type standIns struct {
	all []*standIn
	// given counts those that stand for values. The others follow.
	given   int
	derived map[string]string
}

func (s *standIns) add(added *standIn) string {
	form := asText
	if added.whole != "" {
		form = asValue
	}
	added.word = opening + plainLetter + form + strconv.Itoa(len(s.all)) + "z"
	s.all = append(s.all, added)
	return added.word
}

// derive returns a stand-in for a token that comes from another. It is the same in each rendering.
func (s *standIns) derive(source *standIn, text string) string {
	if s.derived == nil {
		s.derived = map[string]string{}
	}
	if s.derived[text] == "" {
		s.derived[text] = s.add(&standIn{path: source.path, source: source, text: text})
	}
	return s.derived[text]
}

// refusing returns a stand-in for a field that must not be applied.
func (s *standIns) refusing(reason string) string {
	return s.add(&standIn{text: refusal(reason).Text(), whole: refusal(reason).Value()})
}

// putIn returns a copy of values as Helm reads them from a file, where each number is a float64.
func (s *standIns) putIn(data any, path []string) any {
	switch v := data.(type) {
	case string:
		return s.inText(v, slices.Clone(path))
	case int64:
		return float64(v)
	case uint64:
		return float64(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = s.putIn(item, append(path, strconv.Itoa(i)))
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			name := s.inText(key, slices.Clone(path))
			fields[name] = s.putIn(v[key], append(path, name))
		}
		return fields
	}
	return data
}

func (s *standIns) inText(text string, path []string) string {
	var out strings.Builder
	segments := expr.Split(text)
	for _, segment := range segments {
		if !segment.Expression {
			out.WriteString(segment.Text)
			continue
		}
		added := &standIn{path: path, text: expr.Expr(segment.Text).Text(), alone: len(segments) == 1}
		if expr.IsValue(text) {
			added.whole = text
		}
		out.WriteString(s.add(added))
		s.given = len(s.all)
	}
	return out.String()
}

// parts takes a match of standInPattern apart.
func (s *standIns) parts(word string) (found *standIn, form string, escapes int) {
	match := standInPattern.FindStringSubmatch(word)
	number, _ := strconv.Atoi(match[3])
	return s.all[number], match[2], bits.Len(uint(len(match[1])))
}

// in returns the first stand-in that text holds, or nil.
func (s *standIns) in(text string) *standIn {
	if !strings.Contains(text, opening) {
		return nil
	}
	word := standInPattern.FindString(text)
	if word == "" {
		return nil
	}
	found, _, _ := s.parts(word)
	return found
}

// quotedAsText keeps "{{ .Values.port }}" a string, before the parser drops the quotes.
func (s *standIns) quotedAsText(output string) string {
	if s.given == 0 {
		return output
	}
	return quotedValue.ReplaceAllString(output, "${1}"+asText)
}

// resolve returns a string of the parsed output as literal text with tokens in it.
func (s *standIns) resolve(text string) string {
	if !strings.Contains(text, opening) {
		return expr.Literal(text)
	}
	if standInPattern.FindString(text) == text {
		if found, form, escapes := s.parts(text); form != asText && escapes == 0 {
			return found.whole
		}
	}
	return s.resolveText(text)
}

func (s *standIns) resolveText(text string) string {
	return quotedData.ReplaceAllStringFunc(expr.Literal(text), func(word string) string {
		found, _, escapes := s.parts(word)
		token := found.text
		if reasonIn(token) != "" {
			return token
		}
		if strings.HasSuffix(word, `"`) {
			token = expr.JSON(found.whole)
			escapes--
		}
		for range escapes {
			quoted := expr.JSON(token)
			token = quoted[1 : len(quoted)-1]
		}
		return token
	})
}

// describe names the values in a message that holds their stand-ins.
func (s *standIns) describe(message string) string {
	return standInPattern.ReplaceAllStringFunc(message, func(word string) string {
		found, _, _ := s.parts(word)
		return "(" + found.isDeferred() + ")"
	})
}
