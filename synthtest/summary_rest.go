package synthtest

import (
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/cdk"
)

// restOfStack shows the constructs' variables and outputs, and all in the stack that no construct declared: the user's
// own blocks and files, and whatever changed ours from outside.
func (s *Stack) restOfStack() string {
	s.t.Helper()
	ours, err := s.plan.terraform()
	s.check(err)
	rest := beyond(tidyMap(s.tree), tidyMap(ours))
	for _, section := range []string{"moved", "import", "removed"} {
		delete(rest, section)
		fields(rest).add(section, otherBlocks(s.tree[section], ours[section]))
	}
	providers := fields{}
	for name, blocks := range s.tree.Map("provider") {
		providers.add(name, otherBlocks(blocks, ours.Get("provider", name)))
	}
	delete(rest, "provider")
	fields(rest).add("provider", providers)
	maps.DeleteFunc(rest.Map("locals"), func(name string, _ any) bool { return strings.HasPrefix(name, tokenLocal) })
	if len(rest.Map("locals")) == 0 {
		delete(rest, "locals")
	}
	declared := fields{}
	declared.add("variable", map[string]any(s.asData(s.plan.document.Variables)))
	declared.add("output", map[string]any(s.asData(s.plan.document.Outputs)))

	listing := map[string]any{}
	for name, content := range s.files {
		if _, isOurs := s.plan.document.Files[name]; !isOurs && name != cdk.ConfigFile {
			listing[name] = digest(content)
		}
	}
	return s.printTerraform(jsondata.Merge(declared, rest), listing)
}

// beyond returns the fields of tree that base lacks, or has with another value.
func beyond(tree, base kube.Map) kube.Map {
	rest := kube.Map{}
	for key, value := range tree {
		switch {
		case tree.Map(key) != nil && base.Map(key) != nil:
			fields(rest).add(key, map[string]any(beyond(tree.Map(key), base.Map(key))))
		case !reflect.DeepEqual(value, base[key]):
			rest[key] = value
		}
	}
	return rest
}

// otherBlocks returns those of some repeated blocks that are not among ours.
func otherBlocks(blocks, ours any) (others []any) {
	isOurs := map[string]bool{}
	for _, block := range blockList(ours) {
		isOurs[fmt.Sprint(block)] = true
	}
	for _, block := range blockList(blocks) {
		if !isOurs[fmt.Sprint(block)] {
			others = append(others, tidy(block))
		}
	}
	return others
}

// blockList reads repeated blocks, of which Terraform's JSON lets a lone one stand without a list.
func blockList(blocks any) []any {
	if lone, isLone := blocks.(map[string]any); isLone {
		return []any{lone}
	}
	list, _ := blocks.([]any)
	return list
}
