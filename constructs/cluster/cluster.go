// Package cluster describes how to reach a Kubernetes cluster. One description configures the fluxstack,
// kubernetes, helm and kubectl providers alike, and only those that the stack uses are declared.
package cluster

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Cluster is a cluster that the other constructs can be put in.
type Cluster struct {
	kit.Construct
	constructs.IConstruct
}

const (
	// Five retries take about 40 seconds, enough for a webhook that is starting.
	kubectlRetries = 5
	// Helm's own limits would hold a large release to a few objects a second.
	helmQPS, helmBurst = 1000, 1000
)

var validID = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

// New adds a cluster to a stack. The id is part of every object's Terraform address: to change it, set FormerName.
func New(scope constructs.Construct, id string, config Config) (*Cluster, error) {
	c := &Cluster{}
	spec := kit.Spec{Kind: "cluster", Config: &config, DependsOn: config.DependsOn}
	err := kit.Build(c, scope, id, spec, func(b *kit.Builder) { b.SetCluster(describe(b, id, config)) })
	if err != nil {
		return nil, err
	}
	return c, nil
}

func describe(b *kit.Builder, id string, config Config) apply.Cluster {
	name := nameInState(b, id, config.FormerName)
	b.Problems.Add("recordNamespace", kube.CheckNamespace(config.RecordNamespace))
	b.Refuse("is for the project file; in Go, set DependsOn", map[string]bool{"dependsOn": len(config.After) > 0})
	cluster := apply.Cluster{
		Name: name, Given: givenProviders(b, config), Keep: map[string]bool{},
		RecordNamespace: cmp.Or(config.RecordNamespace, kube.DefaultNamespace),
	}
	for _, kept := range config.KeepProviders {
		problem.OneOf(&b.Problems, "keepProviders", kept, append(apply.ClusterProviders(), apply.KeepBundles)...)
		cluster.Keep[kept] = true
	}
	problem.OneOf(&b.Problems, "engine", config.Engine, Native, Kubectl)
	connection, described := connect(b, name, config)
	if !described {
		cluster.Engine = apply.Kubectl
		if len(config.Overrides) > 0 {
			b.Problems.Field("overrides", "is for our provider blocks, and with only your own providers there are none")
		}
		if config.Engine == Native {
			b.Problems.Field("engine", "native cannot use your own providers; describe the connection too")
		}
		return cluster
	}
	cluster.Engine = apply.Engine(cmp.Or(config.Engine, Native))
	cluster.Connection = connection
	cluster.Providers = providers(b, name, config, connection)
	for _, provider := range slices.Sorted(maps.Keys(config.Overrides)) {
		if given := cluster.Given[provider]; given != "" {
			b.Problems.Field("overrides."+provider, "does not reach your own provider %s; set it there", given)
		}
	}
	cluster.MadeInStack = b.WaitsForResource(config.Host + config.Kubeconfig + config.Context)
	return cluster
}

func nameInState(b *kit.Builder, id, formerName string) string {
	field, name := "", id
	if formerName != "" {
		field, name = "formerName", formerName
	}
	if !validID.MatchString(name) {
		b.Problems.Field(field,
			"%q cannot be part of a Terraform address; start with a letter, and use a-z, 0-9, '-' and '_'", name)
	}
	if _, taken := b.Claim("cluster " + name); taken {
		b.Problems.Field(field, "the stack already has a cluster with this id or formerName")
	}
	return name
}

func givenProviders(b *kit.Builder, config Config) map[string]string {
	given := map[string]string{}
	for _, provider := range config.Providers {
		name, reference, err := b.Reference(provider)
		if err != nil {
			b.Problems.Add("providers", err)
			continue
		}
		if given[name] != "" && given[name] != reference {
			b.Problems.Field("providers",
				"holds both %s and %s; a cluster takes one of each provider", given[name], reference)
		}
		problem.OneOf(&b.Problems, "providers", name, tf.Kubectl, tf.Kubernetes, tf.Helm)
		given[name] = reference
	}
	return given
}

func providers(b *kit.Builder, alias string, config Config, connection tf.Connection) map[string]tf.Provider {
	for _, name := range slices.Sorted(maps.Keys(config.Overrides)) {
		problem.OneOf(&b.Problems, "overrides", name, apply.ClusterProviders()...)
	}
	blocks := map[string]tf.Provider{}
	for _, body := range []tf.ProviderConfig{
		tf.NativeProvider{Connection: connection, KubeconfigVariable: followedVariable(b, config)},
		tf.KubernetesProvider{Connection: withExistingFiles(b, config, connection)},
		tf.HelmProvider{Connection: connection, QPS: helmQPS, Burst: helmBurst},
		tf.KubectlProvider{
			Connection: withMirroredFiles(connection), Retries: kubectlRetries,
			Path: connection.Kubeconfig, LoadKubeconfig: connection.Host == "",
		},
	} {
		name := body.Provider()
		override := b.Map("overrides."+name, config.Overrides[name])
		blocks[name] = tf.Provider{Alias: alias, Config: body, Override: override}
	}
	return blocks
}

// Provider declares the cluster's kubernetes, helm or kubectl provider, and returns its reference, for the
// provider argument of a resource of your own.
func (c *Cluster) Provider(name string) string {
	return kit.Provider(c, name)
}
