// Package secret makes one Secret with many keys. Its values stay out of cdk.tf.json, state and printed
// plans, and a changed value is applied by itself.
package secret

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// Secret is a Secret. Workloads in the stack that read it wait for it.
type Secret struct {
	kit.Construct
	constructs.IConstruct
	// Name and Namespace are the Secret's. Of several namespaces, it is the first.
	Name, Namespace string
}

// New adds a Secret.
func New(scope constructs.Construct, id string, config Config) (*Secret, error) {
	identity := kube.Secret.Named(namespacesOf(config)[0], cmp.Or(config.Name, id))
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
	checkNamespaces(b, config)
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
	for _, namespace := range namespacesOf(config) {
		object.SetNamespace(namespace)
		b.AddObject(object)
	}
}

func namespacesOf(config Config) []string {
	if len(config.Namespaces) > 0 {
		return config.Namespaces
	}
	return []string{cmp.Or(config.Namespace, kube.DefaultNamespace)}
}

func checkNamespaces(b *kit.Builder, config Config) {
	b.Problems.AtMostOne("", map[string]bool{"namespace": config.Namespace != "", "namespaces": config.Namespaces != nil})
	b.Problems.Add("namespace", kube.CheckNamespace(config.Namespace))
	if config.Namespaces != nil && len(config.Namespaces) == 0 {
		b.Problems.Field("namespaces", "is empty")
	}
	for i, namespace := range config.Namespaces {
		field := "namespaces." + strconv.Itoa(i)
		b.Problems.Required(field, namespace)
		b.Problems.Add(field, kube.CheckNamespace(namespace))
		if slices.Index(config.Namespaces, namespace) < i {
			b.Problems.Field(field, "%s is listed twice", namespace)
		}
	}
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
