package view

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// maskedBefore stands for a live value where a sensitive one belongs, or that holds one.
const maskedBefore = "(another sensitive value)"

// Before returns declared with the live value of each field in which live differs from merged, the result of a
// dry run. Defaults, and what other managers own, are the same in both, and so stay out.
// sensitive lists the texts that no live value may show.
func Before(declared, live, merged kube.Map, sensitive []string) kube.Map {
	return comparison{sensitive}.maps(declared, live, merged)
}

type comparison struct{ sensitive []string }

func (c comparison) values(declared, live, merged any) any {
	if reflect.DeepEqual(live, merged) {
		return declared
	}
	if text, _ := declared.(string); strings.Contains(text, Masked) {
		return maskedBefore
	}
	switch live := live.(type) {
	case map[string]any:
		declared, _ := declared.(map[string]any)
		merged, _ := merged.(map[string]any)
		return c.maps(declared, live, merged)
	case []any:
		declared, _ := declared.([]any)
		merged, _ := merged.([]any)
		return c.lists(declared, live, merged)
	}
	text := fmt.Sprint(live)
	if slices.ContainsFunc(c.sensitive, func(value string) bool { return strings.Contains(text, value) }) {
		return maskedBefore
	}
	return live
}

func (c comparison) maps(declared, live, merged map[string]any) map[string]any {
	before := map[string]any{}
	for key, value := range declared {
		// The server drops what is empty.
		if live[key] == nil && merged[key] == nil {
			before[key] = value
		}
	}
	for key, value := range live {
		if _, isDeclared := declared[key]; isDeclared || !reflect.DeepEqual(value, merged[key]) {
			before[key] = c.values(declared[key], value, merged[key])
		}
	}
	return before
}

func (c comparison) lists(declared, live, merged []any) []any {
	before := []any{}
	inDeclared := pair(merged, declared)
	if len(merged) == len(declared) {
		for i := range inDeclared {
			inDeclared[i] = i
		}
	}
	for i, m := range pair(live, merged) {
		switch {
		case m == unpaired:
			before = append(before, c.values(nil, live[i], nil))
		case inDeclared[m] != unpaired:
			before = append(before, c.values(declared[inDeclared[m]], live[i], merged[m]))
		case !reflect.DeepEqual(live[i], merged[m]):
			before = append(before, c.values(nil, live[i], merged[m]))
		}
	}
	return before
}

const unpaired = -1

// pair finds for each item the index of its counterpart among others: an equal one, or else one of the same identity.
func pair(items, others []any) []int {
	indexes := slices.Repeat([]int{unpaired}, len(items))
	taken := make([]bool, len(others))
	sameIdentity := func(a, b any) bool { return reflect.DeepEqual(identity(a), identity(b)) }
	for _, matches := range []func(a, b any) bool{reflect.DeepEqual, sameIdentity} {
		for i, item := range items {
			for j := 0; j < len(others) && indexes[i] == unpaired; j++ {
				if !taken[j] && matches(item, others[j]) {
					indexes[i], taken[j] = j, true
				}
			}
		}
	}
	return indexes
}

// identityFields tell the items of Kubernetes' lists apart. Items with none are paired in their order.
var identityFields = []string{"mountPath", "name", "containerPort", "port", "ip", "type"}

func identity(item any) any {
	fields, _ := item.(map[string]any)
	for _, name := range identityFields {
		if value, present := fields[name]; present {
			return value
		}
	}
	return nil
}
