// Package secret makes one Secret with many keys. Its values stay out of cdk.tf.json, state and printed
// plans, and a changed value is applied by itself.
package secret

import (
	"cmp"
	"maps"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// Secret is a Secret. Workloads in the stack that read it wait for it.
type Secret struct {
	kit.Construct
	constructs.IConstruct
	// Name and Namespace are the Secret's.
	Name, Namespace string
}

// New adds a Secret.
func New(scope constructs.Construct, id string, config Config) (*Secret, error) {
	identity := kube.Secret.Named(cmp.Or(config.Namespace, kube.DefaultNamespace), cmp.Or(config.Name, id))
	spec := kit.Spec{
		Kind: "secret", Config: &config,
		Cluster: config.Cluster, DependsOn: config.DependsOn, Overrides: config.Overrides,
	}
	if config.RancherWithValuesInState != nil && config.Cluster == nil {
		spec.Cluster = nil
	}
	made := &Secret{Name: identity.Name, Namespace: identity.Namespace}
	if err := kit.Build(made, scope, id, spec, func(b *kit.Builder) { addSecret(b, config, identity) }); err != nil {
		return nil, err
	}
	return made, nil
}

func addSecret(b *kit.Builder, config Config, id kube.ID) {
	b.Problems.Add("name", kube.CheckName(id.Name))
	b.Problems.Add("namespace", kube.CheckNamespace(id.Namespace))
	entries := gather(b, config)
	if config.RancherWithValuesInState != nil {
		throughRancher(b, config, id, entries)
		return
	}
	object := entries.secret(id)
	object.Body = object.Body.
		With(b.Map("labels", config.Labels), "metadata", "labels").
		With(b.Map("annotations", describedAnnotations(b, config)), "metadata", "annotations").
		With(config.Immutable, "immutable")
	if entries.secretType != "" {
		object.Body["type"] = entries.secretType
	}
	b.Problems.Add("", kube.CheckMetadata(object.Body))
	b.AddObject(object)
}

func describedAnnotations(b *kit.Builder, config Config) map[string]string {
	const key = "kubernetes.io/description"
	annotations := map[string]string{}
	maps.Copy(annotations, config.Annotations)
	if config.Description == "" {
		return annotations
	}
	if own, isSet := annotations[key]; isSet && own != config.Description {
		b.Problems.Field("annotations."+key, "is what description sets; keep one")
	}
	annotations[key] = config.Description
	return annotations
}
