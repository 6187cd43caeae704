package stacks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// needed lists the named stacks, and those whose objects they must know of so as not to delete one: the stacks
// that dependsOn links to them, and those in the same cluster. With no names it lists all.
func (p *Project) needed(names []string) ([]string, error) {
	all := slices.Sorted(maps.Keys(p.Stacks))
	if len(names) == 0 {
		return all, nil
	}
	var places []string
	for _, name := range names {
		if _, known := p.Stacks[name]; !known {
			return nil, fmt.Errorf("there is no stack %s%s", name, problem.Suggest(name, all))
		}
		places = append(places, p.Stacks[name].places()...)
	}
	follows := func(later, first string) bool { return slices.Contains(p.Stacks[later].DependsOn, first) }
	linked := slices.Clone(names)
	for i := 0; i < len(linked); i++ {
		for _, other := range all {
			isLinked := follows(other, linked[i]) || follows(linked[i], other)
			if isLinked && !slices.Contains(linked, other) {
				linked = append(linked, other)
			}
		}
	}
	isShared := func(place string) bool { return slices.Contains(places, place) }
	return slices.DeleteFunc(all, func(name string) bool {
		return !slices.Contains(linked, name) && !slices.ContainsFunc(p.Stacks[name].places(), isShared)
	}), nil
}

// places returns a text for each of the stack's clusters, which is the same wherever synthesis takes two for one.
func (s Stack) places() (places []string) {
	clusters := slices.Collect(maps.Values(s.Clusters))
	if s.Cluster != nil {
		clusters = append(clusters, *s.Cluster)
	}
	for _, c := range clusters {
		if place := placeOf(c); place != "" {
			places = append(places, place)
		}
	}
	return places
}

func placeOf(c cluster.Config) string {
	if c.InCluster {
		return "in-cluster"
	}
	return c.Context + strings.TrimPrefix(c.Host, "https://")
}
