package crd

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	openapierrors "k8s.io/kube-openapi/pkg/validation/errors"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// checkValues runs the OpenAPI validation, and words its errors as those of built-in kinds are, with no value in them.
func (r resource) checkValues() (mistyped, invalid []kube.Fault) {
	for _, err := range r.openAPI.Validate(r.data).Errors {
		fault, isType := r.describe(err)
		switch {
		case r.open.covers(fault.Path):
		case isType:
			mistyped = append(mistyped, fault)
		case !r.open.touches(fault.Path) && !r.inOpenChoice(fault.Path):
			invalid = append(invalid, fault)
		}
	}
	return mistyped, invalid
}

// An error that has no field for its path starts or ends with it.
var (
	pathFirst = regexp.MustCompile(`^("(?:[^"\\]|\\.)*")( must .*)`)
	pathLast  = regexp.MustCompile(`^Checked value( must .*?) in (.*)`)
)

func (r resource) describe(err error) (fault kube.Fault, isType bool) {
	var invalid *openapierrors.Validation
	if errors.As(err, &invalid) {
		return r.describeValue(invalid)
	}
	if match := pathFirst.FindStringSubmatch(err.Error()); match != nil {
		name, _ := strconv.Unquote(match[1])
		return faultAt(resolve(r.data, name), match[2]), false
	}
	if match := pathLast.FindStringSubmatch(err.Error()); match != nil {
		return faultAt(resolve(r.data, match[2]), match[1]), false
	}
	return kube.Fault{Message: err.Error()}, false
}

func (r resource) describeValue(err *openapierrors.Validation) (fault kube.Fault, isType bool) {
	path := resolve(r.data, err.Name)
	value, _ := jsondata.At(r.data, path...)
	_, detail, _ := strings.Cut(err.Error(), " in body")
	switch err.Code() {
	case openapierrors.InvalidTypeCode:
		if want := r.wantedInPlaceOf(value, path); want != "" {
			return kube.Mistyped(path, value, want), true
		}
		// The type is right and its format is not. The value follows the colon.
		format, _, _ := strings.Cut(strings.TrimPrefix(detail, " must be of type "), ":")
		return faultAt(path, " is not a valid "+format), false
	case openapierrors.EnumFailCode:
		return faultAt(path, notOneOf(value, err.Values)), false
	}
	return faultAt(path, strings.Replace(detail, " should ", " must ", 1)), false
}

// wantedInPlaceOf names the type that a path takes, unless the value is of it.
func (r resource) wantedInPlaceOf(value any, path []string) string {
	s := r.at(path)
	if s == nil {
		return ""
	}
	takes := []string{s.Type}
	if s.XIntOrString {
		takes = []string{"integer", "string"}
	}
	var names []string
	for _, name := range takes {
		if name == "" || slices.Contains(typesOf(value), name) {
			return ""
		}
		names = append(names, typeNames[name])
	}
	return strings.Join(names, " or ")
}

var typeNames = map[string]string{
	"string": "a string", "integer": "a whole number", "number": "a number", "boolean": "true or false",
	"array": "a list", "object": "a map",
}

func typesOf(value any) []string {
	switch value.(type) {
	case nil:
		return nil
	case string:
		return []string{"string"}
	case bool:
		return []string{"boolean"}
	case float64:
		return []string{"number"}
	case []any:
		return []string{"array"}
	case map[string]any:
		return []string{"object"}
	}
	return []string{"integer", "number"}
}

func notOneOf(value any, allowed []any) string {
	names := make([]string, len(allowed))
	for i, each := range allowed {
		name, _ := each.(string)
		names[i] = cmp.Or(name, expr.JSON(each))
	}
	hint := ""
	if text, isText := value.(string); isText {
		hint = problem.Suggest(text, names)
	}
	return " must be one of " + strings.Join(names, ", ") + hint
}
