package synthtest

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Resource is a block of the stack.
type Resource struct {
	Address string
	// DependsOn lists the addresses that it waits for directly.
	DependsOn []string
	// Arguments is its body, as Terraform JSON.
	Arguments map[string]any

	stack *Stack
}

// Decode fills a struct from the resource's arguments, by its json tags.
func (r Resource) Decode(target any) {
	r.stack.t.Helper()
	r.stack.check(convert(r.Arguments, target))
}

func convert(from, to any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, to)
}

// Resources returns the managed resources of a type, in order of address.
func (s *Stack) Resources(resourceType string) []Resource {
	var resources []Resource
	for _, name := range slices.Sorted(maps.Keys(s.tree.Map("resource", resourceType))) {
		resources = append(resources, s.resourceAt(resourceType+"."+name))
	}
	return resources
}

func (s *Stack) resourceAt(address string) Resource {
	resourceType, name, _ := strings.Cut(address, ".")
	block := s.tree.Map("resource", resourceType, name)
	return Resource{Address: address, DependsOn: block.Strings("depends_on"), Arguments: block, stack: s}
}

// Resource returns the resource at an address or, given just a type, the only one of that type.
func (s *Stack) Resource(address string) Resource {
	s.t.Helper()
	resourceType, name, _ := strings.Cut(address, ".")
	candidates := s.Resources(resourceType)
	var addresses []string
	for _, r := range candidates {
		if r.Address == address || name == "" && len(candidates) == 1 {
			return r
		}
		addresses = append(addresses, r.Address)
	}
	s.t.Fatalf("stack %s has no single resource %s; of that type it has %v", s.Name, address, addresses)
	return Resource{}
}
