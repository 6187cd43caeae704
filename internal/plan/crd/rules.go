package crd

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// checkRules runs the CEL rules that can see no open value. A rule sees all that is below the field that it is on.
func (r resource) checkRules(rules *cel.Validator, data any, path []string) (faults []kube.Fault) {
	if rules == nil || r.open.covers(path) {
		return nil
	}
	if r.open.touches(path) {
		for step, child := range jsondata.Children(data) {
			faults = append(faults, r.checkRules(rulesBelow(rules, step), child, append(slices.Clip(path), step))...)
		}
		return faults
	}
	errs, _ := rules.Validate(context.Background(), nil, nil, data, nil, celconfig.RuntimeCELCostBudget)
	for _, err := range errs {
		// A newer cluster may have functions that we lack.
		if !strings.HasPrefix(err.Detail, "rule compile") {
			faults = append(faults, faultAt(slices.Concat(path, resolve(data, err.Field)), ": "+hide(err.Detail, r.data, false)))
		}
	}
	return faults
}

func rulesBelow(rules *cel.Validator, step string) *cel.Validator {
	if property, found := rules.Properties[step]; found {
		return &property
	}
	return cmp.Or(rules.AdditionalProperties, rules.Items)
}

var secretKey = regexp.MustCompile(`(?i)(password|passphrase|secret|token|credential|(api|access|private)_?key)s?$`)

// shortestSecret keeps a value such as "a" from blotting out the words of a message.
const shortestSecret = 4

// hide takes what looks like a secret in data out of a rule's message, which may quote any value.
func hide(message string, data any, isSecret bool) string {
	if text, _ := data.(string); isSecret && len(text) >= shortestSecret {
		return strings.ReplaceAll(message, text, "(hidden)")
	}
	for step, child := range jsondata.Children(data) {
		message = hide(message, child, isSecret || secretKey.MatchString(step))
	}
	return message
}
