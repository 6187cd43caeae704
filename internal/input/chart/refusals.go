package chart

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// A field that cannot be applied is not refused at once, since a filter or a patch may yet remove it. It holds an
// expression that carries the reason, which the checks of objects pass over as they do any token.

const refusalOpening = "fluxstack refuses: "

func refusal(reason string) expr.Expr { return expr.Expr(refusalOpening + reason) }

// Refusal is a field that must not reach the cluster.
type Refusal struct {
	Path   []string
	Reason string
}

// Refusals lists the fields of a body that Render could not settle.
func Refusals(body kube.Map) []Refusal { return refusalsAt(nil, map[string]any(body)) }

func refusalsAt(path []string, data any) (found []Refusal) {
	switch v := data.(type) {
	case string:
		if reason := reasonIn(v); reason != "" {
			return []Refusal{{Path: slices.Clone(path), Reason: reason}}
		}
	case []any:
		for i, item := range v {
			found = append(found, refusalsAt(append(path, strconv.Itoa(i)), item)...)
		}
	case map[string]any:
		for key, value := range v {
			found = append(found, refusalsAt(path, key)...)
			found = append(found, refusalsAt(append(path, key), value)...)
		}
		slices.SortFunc(found, func(a, b Refusal) int { return slices.Compare(a.Path, b.Path) })
	}
	return found
}

func reasonIn(text string) string {
	if !expr.Deferred(text) {
		return ""
	}
	for _, segment := range expr.Split(text) {
		if reason, isRefusal := strings.CutPrefix(segment.Text, refusalOpening); isRefusal && segment.Expression {
			return reason
		}
	}
	return ""
}
