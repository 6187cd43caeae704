package synthtest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/plan"
)

// constructEntry shows what a construct declares beyond a cluster, a release, a deploy key and objects.
func (s *Stack) constructEntry(u *plan.Unit) entry {
	e := entry{rank: constructRank, title: "Construct " + u.Label, fields: fields{}}
	if u.Cluster != nil {
		e.cluster = u.Cluster.Name
	}
	overrides := fields{}
	for target, override := range u.Overrides {
		overrides.add(target, s.data(override))
	}
	e.fields.add("overrides", overrides)
	takesOver := slices.Clone(u.TakesOver)
	for _, move := range u.Terraform.Moves {
		takesOver = append(takesOver, move.From)
	}
	e.fields.add("takeOver", takesOver)
	for i := range u.Objects {
		if options := optionsOf(&u.Objects[i]); options.Engine != u.Cluster.Engine {
			e.fields.add("engine", options.Engine)
			e.fields.add("handOver", options.HandOver)
		}
	}
	if isDeployKey(u) {
		return e
	}
	if u.Folder != nil {
		e.fields = folderFields(u.Folder)
		return e
	}
	if resources := s.resourcesOf(u); len(resources) > 0 {
		e.fields["resources"] = resources
		e.fields.add("providers", s.providersOf(u))
		e.fields.add("secretValues", s.secretKeysOf(u))
	}
	if !isKind(u, "cluster") {
		e.fields.add("files", filesOf(u))
	}
	return e
}

func (s *Stack) resourcesOf(u *plan.Unit) fields {
	resources := fields{}
	for _, r := range u.Terraform.Resources {
		provider := tf.ProviderOf(r.Block.Type())
		isPlumbing := provider == tf.Native || provider == "terraform" && isKind(u, "secret")
		if isPlumbing || u.Release != nil && r == u.Release.Resource {
			continue
		}
		arguments := s.arguments(r)
		if isKind(u, "secret") {
			delete(arguments, "lifecycle")
		}
		if slices.Contains(apply.ClusterProviders(), provider) {
			delete(arguments, "provider")
		}
		for name, value := range arguments {
			// By the providers' convention, these are write-only.
			if !strings.HasSuffix(name, "_wo") {
				continue
			}
			arguments[name] = hidden
			if values, isMap := value.(map[string]any); isMap {
				arguments[name] = hide(values)
			}
		}
		resources[r.Address()] = arguments
	}
	return resources
}

// providersOf says where a construct's own resources go, such as a cloud's region or Rancher's address.
func (s *Stack) providersOf(u *plan.Unit) fields {
	providers := fields{}
	for _, provider := range u.Terraform.Providers {
		providers.add(provider.Reference(), jsondata.Merge(s.asData(provider.Config), s.data(provider.Override)))
	}
	return providers
}

// deferredKey matches the key of a secret value that Terraform fills in.
var deferredKey = regexp.MustCompile(`[{ ]\("([^"]*)"\) = `)

// secretKeysOf names the keys of each map of secret values that a construct's own resources read.
func (s *Stack) secretKeysOf(u *plan.Unit) fields {
	locals := fields{}
	for local := range u.Terraform.SecretLocals {
		expression := s.text(fmt.Sprint(u.Terraform.Locals[local]))
		keys := map[string]any{}
		for name, file := range u.Terraform.Files {
			if file.Secret && strings.HasSuffix(name, "/"+local+".json") {
				known, _ := parse(string(file.Content)).(map[string]any)
				keys = hide(known)
			}
		}
		for _, match := range deferredKey.FindAllStringSubmatch(expression, -1) {
			keys[match[1]] = hidden
		}
		locals["local."+local] = keys
	}
	return locals
}

// filesOf leaves out secret files, since a digest would confirm a guess.
func filesOf(u *plan.Unit) fields {
	listing := fields{}
	for name, file := range u.Terraform.Files {
		if _, isInChart := inChart(u, name); !isInChart && !file.Secret {
			listing[name] = digest(file.Content)
		}
	}
	return listing
}
