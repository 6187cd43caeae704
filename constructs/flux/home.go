package flux

import (
	"cmp"
	"slices"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/giturl"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// home is where a Flux of either version goes. It puts the release and the keys there, and refuses a config of theirs
// that asks for another place.
type home struct {
	*kit.Builder
	cluster   *cluster.Cluster
	namespace string
	dependsOn []cdktf.ITerraformDependable
}

func (h home) checkCluster(field string, given *cluster.Cluster) {
	if given != nil && given != h.cluster {
		h.Problems.Field(field, "is not Flux's; leave it out")
	}
}

// addDeployKey returns nil if the key's config is at fault.
func (h home) addDeployKey(prefix, name string, config deploykey.Config, url giturl.URL) *deploykey.DeployKey {
	field := prefix + "deployKey"
	own, _ := giturl.Parse(config.URL)
	if config.URL != "" && (own.SSHAddress() != url.SSHAddress() || own.Project() != url.Project()) {
		h.Problems.Field(field+".url", "is not the repository's, %s; leave it out", url)
	}
	if config.Namespace != "" && config.Namespace != h.namespace {
		h.Problems.Field(field+".namespace", "is not Flux's, %s; leave it out, or set release.namespace", h.namespace)
	}
	h.checkCluster(field+".cluster", config.Cluster)
	config.Cluster, config.Namespace = h.cluster, h.namespace
	config.URL = url.String()
	config.SecretName = cmp.Or(config.SecretName, name)
	config.DependsOn = slices.Concat(config.DependsOn, h.dependsOn)
	key, err := deploykey.New(h.Scope, "key-"+name, config)
	if err != nil {
		h.Problems.Add(field, err)
		return nil
	}
	h.WaitFor(key)
	return key
}

// addRelease puts the namespace first, so that Secrets which the release needs can be there before it.
func (h home) addRelease(config helmrelease.Config, teardown bool) {
	h.checkCluster("release.cluster", config.Cluster)
	config.Cluster, config.Namespace = h.cluster, h.namespace
	config.Name = cmp.Or(config.Name, "flux")
	config.DependsOn = slices.Concat(config.DependsOn, h.dependsOn)
	if kit.OnByDefault(config.CreateNamespace) {
		metadata := map[string]any{"name": h.namespace}
		body := kube.Map{"apiVersion": "v1", "kind": kube.Namespace.Kind, "metadata": metadata}
		options := &apply.Options{Teardown: teardown, PinnedVersion: true}
		h.AddObject(apply.Object{Object: kube.NewObject(body, problem.Position{}), Implicit: true, Options: options})
	}
	release, err := helmrelease.New(h.Scope, "release", config)
	if err != nil {
		h.Problems.Add("release", err)
		return
	}
	h.WaitFor(release)
}
