package chart

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
)

// passing are the functions that move a value about, or print it, whatever it holds. Those that only tell an empty
// value from others are among them: like if and with, they take a stand-in for one that is not empty.
var passing = strings.Fields(`
	indent nindent squote cat toString toStrings join default coalesce empty ternary compact mustCompact all any
	list tuple dict set merge mustMerge mergeOverwrite mustMergeOverwrite deepCopy mustDeepCopy
	append mustAppend push mustPush prepend mustPrepend concat first mustFirst last mustLast rest mustRest
	initial mustInitial reverse mustReverse`)

const onlyPrinting = "; a template may only print such a value"

// guard returns all the functions of templates, such that they do not compute with a stand-in unnoticed.
func (s *standIns) guard(own functions) functions {
	funcs := maps.Clone(sprigFunctions())
	maps.Copy(funcs, own)
	for _, name := range builtins {
		funcs[name] = builtin(name)
	}
	for name, function := range funcs {
		if !slices.Contains(passing, name) {
			funcs[name] = s.guarded(name, function)
		}
	}
	for _, name := range []string{"int", "int64", "float64"} {
		funcs[name] = s.keepingNumbers(funcs[name])
	}
	maps.Copy(funcs, encoders())
	funcs["printf"], funcs["b64enc"] = s.printf, s.base64
	return funcs
}

// guarded refuses a call whose result would steer the template. A result that is text is refused only if it ends up in
// an object.
func (s *standIns) guarded(name string, function any) any {
	original := reflect.ValueOf(function)
	call := original.Call
	if original.Type().IsVariadic() {
		call = original.CallSlice
	}
	return reflect.MakeFunc(original.Type(), func(args []reflect.Value) []reflect.Value {
		found := s.inspected(name, args)
		if found == nil {
			return call(args)
		}
		if original.Type().Out(0) != reflect.TypeFor[string]() {
			// text/template makes an error of this, with the template's line.
			panic(errors.New(found.isDeferred() + onlyPrinting))
		}
		results := call(args)
		results[0] = reflect.ValueOf(s.spoil(results[0].String(), found, name))
		return results
	}).Interface()
}

// inspected returns a stand-in on whose real value the result of a call would depend, or nil.
func (s *standIns) inspected(name string, args []reflect.Value) *standIn {
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = arg.Interface()
	}
	if slices.Contains(builtins, name) {
		values = values[0].([]any)
	}
	found := s.among(values)
	if found == nil {
		return nil
	}
	text, lastIsText := values[len(values)-1].(string)
	_, firstIsText := values[0].(string)
	switch name {
	case "eq", "ne":
		if len(values) == 2 && (values[0] == "" || values[1] == "" || values[0] == nil || values[1] == nil) {
			return nil
		}
	case "len", "index", "slice":
		if !firstIsText {
			return s.among(values[1:])
		}
	case "kindIs", "typeIs", "typeIsLike", "kindOf", "typeOf":
		if !lastIsText || text != found.word || found.whole == "" || values[0] == "invalid" {
			return nil
		}
	case "dig":
		keys := values[0].([]any)
		return s.among(keys[:max(len(keys)-2, 0)])
	case "contains":
		// Charts ask this before they call tpl, which takes such a value for plain text.
		if values[0] == "{{" {
			return nil
		}
	case "trim":
		// This tidies a block of YAML, unless it is given the value itself.
		if strings.TrimSpace(text) != found.word {
			return nil
		}
	case "trimSuffix", "trimPrefix":
		if values[0] == "\n" && text != found.word {
			return nil
		}
	}
	return found
}

// among looks into lists, and not into maps, whose functions go by keys.
func (s *standIns) among(data any) *standIn {
	switch v := data.(type) {
	case string:
		return s.in(v)
	case []string:
		return s.in(strings.Join(v, " "))
	case []any:
		for _, item := range v {
			if found := s.among(item); found != nil {
				return found
			}
		}
	}
	return nil
}

// spoil puts a refusal in what a function made of a stand-in. It leaves the rest of a block of YAML whole.
func (s *standIns) spoil(result string, found *standIn, function string) string {
	refused := func(source *standIn) string {
		if reasonIn(source.text) != "" {
			return source.word
		}
		reason := fmt.Sprintf("the template passes %s to %s, but that value is known only to Terraform%s. "+
			"Give a literal value, or set or remove the field with a patch", source.field(), function, onlyPrinting)
		return s.derive(source, refusal(reason).Text())
	}
	if s.in(result) == nil {
		return refused(found)
	}
	return standInPattern.ReplaceAllStringFunc(result, func(word string) string { return refused(s.in(word)) })
}

// keepingNumbers lets {{ .Values.port | int }} print a value that may be a number.
func (s *standIns) keepingNumbers(convert any) func(any) any {
	return func(value any) any {
		if found := s.among(value); found != nil && value == found.word && found.whole != "" {
			return value
		}
		return reflect.ValueOf(convert).Call([]reflect.Value{reflect.ValueOf(&value).Elem()})[0].Interface()
	}
}

// verb matches one of a format's directives.
var verb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

func (s *standIns) printf(format string, args ...any) string {
	found := s.among(args)
	if found == nil {
		return fmt.Sprintf(format, args...)
	}
	args = slices.Clone(args)
	next, onlyPrints := 0, !strings.Contains(format, "%[")
	format = verb.ReplaceAllStringFunc(format, func(directive string) string {
		if directive == "%%" || next == len(args) {
			return directive
		}
		i := next
		next++
		switch inArgument := s.among(args[i]); {
		case inArgument == nil || directive == "%s" || directive == "%v":
			return directive
		case directive == "%q":
			args[i] = escape(fmt.Sprintf(directive, args[i]), asText)
		case directive != "%d" || inArgument.whole == "":
			found, onlyPrints = inArgument, false
		}
		return "%v"
	})
	if !onlyPrints {
		return s.spoil(fmt.Sprintf(format, args...), found, "printf")
	}
	return fmt.Sprintf(format, args...)
}

// base64 leaves the encoding to Terraform.
func (s *standIns) base64(text string) string {
	found := s.in(text)
	if found == nil {
		return base64.StdEncoding.EncodeToString([]byte(text))
	}
	resolved := s.resolveText(text)
	if reason := reasonIn(resolved); reason != "" {
		return s.derive(found, refusal(reason).Text())
	}
	return s.derive(found, expr.Base64(resolved))
}
