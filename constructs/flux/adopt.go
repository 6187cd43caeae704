package flux

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/tf"
)

// addAdoption puts the resource that makes way in a bootstrapped cluster ahead of the release and the keys. It returns
// nil if there is to be none.
func (in *installation) addAdoption() *tf.FluxAdoption {
	if !in.config.Adopt {
		return nil
	}
	if in.Cluster.Engine == engine.Kubectl {
		in.Problems.Field("adopt", "needs engine native; on engine kubectl, Flux would undo the adoption from Git, and prune itself once its files are removed")
		return nil
	}
	// A first install that fails is uninstalled, at once or by the next apply, with all that it had adopted.
	if in.config.Teardown {
		in.Problems.Field("adopt", "cannot go with teardown, as a failed adoption would then delete Flux's CRDs; adopt first, then put teardown in its place")
	}
	block := &tf.FluxAdoption{Namespace: in.namespace}
	for _, controller := range in.controllers() {
		block.Controllers = append(block.Controllers, controller.program())
	}
	spec := cdk.Spec{Kind: "flux", Config: &struct{}{}, Cluster: in.config.Cluster, DependsOn: in.config.DependsOn}
	adoption, err := cdk.Build(in.Scope, "adoption", spec, func(b *cdk.Builder) { b.Add(b.Cluster.Name, block) })
	if in.Problems.Add("adopt", err); err == nil {
		in.config.DependsOn = slices.Concat(in.config.DependsOn, []cdktf.ITerraformDependable{adoption})
	}
	return block
}

// keySecrets names the Secrets of the deploy keys.
func (in *installation) keySecrets() []string {
	names := []string{}
	for _, repository := range slices.Sorted(maps.Keys(in.keys)) {
		names = append(names, in.keys[repository].SecretName)
	}
	return names
}
