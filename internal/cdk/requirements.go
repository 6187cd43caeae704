package cdk

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/tffolder"
)

// withRequirements adds the folder's required_providers to the stack's.
func withRequirements(tree kube.Map, module *tffolder.Module, problems *problem.List) kube.Map {
	for _, name := range slices.Sorted(maps.Keys(module.Required)) {
		theirs, ours := module.Required[name], tree.Map("terraform", "required_providers", name)
		if strings.HasPrefix(theirs.Source, "terraform.io/builtin/") {
			continue
		}
		source := cmp.Or(ours.String("source"), theirs.Source)
		versions := strings.Trim(ours.String("version")+", "+theirs.Version, ", ")
		switch {
		case !tffolder.SameSource(source, theirs.Source):
			problems.At(theirs.Position, "the stack uses %s under the name %s; use that too, after "+
				"`terraform state replace-provider %s %[1]s`, or give yours another name", source, name, theirs.Source)
		case ours != nil && !allowsAny(versions):
			problems.At(theirs.Position, "the stack needs %s %s, which %s rules out; allow one of those versions",
				source, ours.String("version"), theirs.Version)
		}
		// The cdktf CLI fails on a provider with no version.
		required := map[string]any{"source": source, "version": cmp.Or(versions, ">= 0.0.0")}
		tree = tree.With(required, "terraform", "required_providers", name)
	}
	return tree
}

var versionNumber = regexp.MustCompile(`\d+(\.\d+){0,2}`)

// allowsAny tries each bound of some constraints, and the version just above it. It leaves odd ones to Terraform.
func allowsAny(versions string) bool {
	constraints, err := version.NewConstraint(versions)
	if err != nil || strings.Contains(versions, "-") {
		return true
	}
	return slices.ContainsFunc(versionNumber.FindAllString(versions+" 0", -1), func(number string) bool {
		bound, err := version.NewVersion(number)
		if err != nil {
			return true
		}
		at := bound.Segments()
		above, err := version.NewVersion(fmt.Sprintf("%d.%d.%d", at[0], at[1], at[2]+1))
		return err != nil || constraints.Check(bound) || constraints.Check(above)
	})
}
