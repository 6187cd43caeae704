package flux

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/giturl"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// addAdoption puts the resource that makes way in a bootstrapped cluster ahead of the release and the keys.
func (in *installation) addAdoption() {
	if !in.config.Adopt {
		return
	}
	if in.Cluster.Engine == apply.Kubectl {
		in.Problems.Field("adopt", "needs engine native; "+
			"on engine kubectl, Flux would undo the adoption from Git, and prune itself once its files are removed")
		return
	}
	// A first install that fails is uninstalled, at once or by the next apply, with all that it had adopted.
	if in.config.Teardown {
		in.Problems.Field("adopt", "cannot go with teardown, as a failed adoption would then delete Flux's CRDs; "+
			"adopt first, then put teardown in its place")
	}
	block := &tf.FluxAdoption{Namespace: in.namespace, Keys: in.keySecrets()}
	for _, controller := range in.controllers() {
		block.Controllers = append(block.Controllers, controller.program())
	}
	spec := kit.Spec{Kind: "flux", Cluster: in.config.Cluster, DependsOn: in.config.DependsOn}
	adoption := &kit.Group{}
	fill := func(b *kit.Builder) { b.AddResource(b.Cluster.Name, block) }
	err := kit.Build(adoption, in.Scope, "adoption", spec, fill)
	in.Problems.Add("adopt", err)
	if err == nil {
		in.config.DependsOn = slices.Concat(in.config.DependsOn, []cdktf.ITerraformDependable{adoption})
	}
}

// keySecrets names the Secrets of the deploy keys.
func (in *installation) keySecrets() []string {
	names := []string{}
	repositories := map[string]Repository{MainName: in.config.mainRepository()}
	maps.Copy(repositories, in.config.Repositories)
	for _, name := range slices.Sorted(maps.Keys(repositories)) {
		repository := repositories[name]
		url, _ := giturl.Parse(repository.URL) // addSource reports a bad one
		if url.Scheme == "ssh" && repository.ExistingSecret == "" {
			names = append(names, cmp.Or(repository.DeployKey.SecretName, name))
		}
	}
	return names
}
