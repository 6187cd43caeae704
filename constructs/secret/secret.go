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
	// Name and Namespace are the Secret's.
	Name, Namespace string
}

// New adds a Secret.
func New(scope constructs.Construct, id string, config Config) (*Secret, error) {
	identity := kube.Secret.Named(cmp.Or(config.Namespace, kube.DefaultNamespace), cmp.Or(config.Name, id))
	spec := kit.Spec{Kind: "secret", Config: &config, Cluster: config.Cluster, DependsOn: config.DependsOn, Overrides: config.Overrides}
	if config.RancherWithValuesInState != nil && config.Cluster == nil {
		spec.Cluster = nil
	}
	made := &Secret{Name: identity.Name, Namespace: identity.Namespace}
	err := kit.Build(made, scope, id, spec, func(b *kit.Builder) {
		b.Problems.Add("name", kube.CheckName(identity.Name))
		b.Problems.Add("namespace", kube.CheckNamespace(identity.Namespace))
		entries := gather(b, config)
		if config.RancherWithValuesInState != nil {
			throughRancher(b, config, identity, entries)
			return
		}
		object := entries.secret(identity)
		object.Body = object.Body.
			With(b.Map("labels", config.Labels), "metadata", "labels").
			With(b.Map("annotations", config.describedAnnotations()), "metadata", "annotations").
			With(config.Immutable, "immutable")
		if entries.secretType != "" {
			object.Body["type"] = entries.secretType
		}
		b.Problems.Add("", kube.CheckMetadata(object.Body))
		b.AddObject(object)
	})
	if err != nil {
		return nil, err
	}
	return made, nil
}

func (c Config) describedAnnotations() map[string]string {
	annotations := map[string]string{}
	if maps.Copy(annotations, c.Annotations); c.Description != "" {
		annotations["kubernetes.io/description"] = c.Description
	}
	return annotations
}
