// Package cluster describes how to reach a Kubernetes cluster. One description configures the fluxstack,
// kubernetes, helm and kubectl providers alike, and only those that the stack uses are declared.
package cluster

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/plan"
	"github.com/fluxstack/fluxstack/internal/tf"
)

// Cluster is a cluster that the other constructs can be put in.
type Cluster struct{ cdk.Construct }

const (
	// Five retries take about 40 seconds, enough for a webhook that is starting.
	kubectlRetries = 5
	// Helm's own limits would hold a large release to a few objects a second.
	helmQPS, helmBurst = 1000, 1000
)

var validID = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

// New adds a cluster to a stack. The id is part of every object's Terraform address: to change it, set FormerName.
func New(scope constructs.Construct, id string, config Config) (*Cluster, error) {
	c, err := cdk.Build(scope, id, cdk.Spec{Kind: "cluster", Config: &config, DependsOn: config.DependsOn}, func(b *cdk.Builder) {
		name := nameInState(b, id, config.FormerName)
		b.Problems.Add("recordNamespace", kube.CheckNamespace(config.RecordNamespace))
		b.Cluster = &plan.Cluster{
			Name: name, Unit: b.Unit, Given: givenProviders(b, config), Keep: map[string]bool{}, Lent: map[string]bool{},
			RecordNamespace: cmp.Or(config.RecordNamespace, kube.DefaultNamespace),
		}
		for _, name := range config.KeepProviders {
			problem.OneOf(&b.Problems, "keepProviders", name, append(slices.Clone(plan.ClusterProviders), plan.KeepBundles)...)
			b.Cluster.Keep[name] = true
		}
		problem.OneOf(&b.Problems, "engine", config.Engine, Native, Kubectl)
		connection, described := connect(b, config)
		if described {
			b.Cluster.Engine = engine.Name(cmp.Or(config.Engine, Native))
			b.Cluster.Connection = connection
			b.Cluster.Providers = providers(b, config, connection)
			return
		}
		b.Cluster.Engine = engine.Kubectl
		if config.Engine == Native {
			b.Problems.Field("engine", "native cannot use your own providers; describe the connection too")
		}
	})
	if err != nil {
		return nil, err
	}
	return &Cluster{c}, nil
}

func nameInState(b *cdk.Builder, id, formerName string) string {
	field, name := "", id
	if formerName != "" {
		field, name = "formerName", formerName
	}
	if !validID.MatchString(name) {
		b.Problems.Field(field, "%q cannot be part of a Terraform address; start with a letter, and use a-z, 0-9, '-' and '_'", name)
	}
	if slices.ContainsFunc(b.Stack.Units, func(u *plan.Unit) bool { return u.Cluster != nil && u.Cluster.Name == name }) {
		b.Problems.Field(field, "the stack already has a cluster with this id or formerName")
	}
	return name
}

func givenProviders(b *cdk.Builder, config Config) map[string]string {
	given := map[string]string{}
	for _, provider := range config.Providers {
		name, reference, err := b.Reference(provider)
		if b.Problems.Add("providers", err); err != nil {
			continue
		}
		if given[name] != "" && given[name] != reference {
			b.Problems.Field("providers", "holds both %s and %s; a cluster takes one of each provider", given[name], reference)
		}
		problem.OneOf(&b.Problems, "providers", name, tf.Kubectl, tf.Kubernetes, tf.Helm)
		given[name] = reference
	}
	return given
}

func providers(b *cdk.Builder, config Config, connection tf.Connection) map[string]tf.Provider {
	for _, name := range slices.Sorted(maps.Keys(config.Overrides)) {
		problem.OneOf(&b.Problems, "overrides", name, plan.ClusterProviders...)
	}
	blocks := map[string]tf.Provider{}
	for _, body := range []tf.ProviderConfig{
		tf.NativeProvider{Connection: connection, KubeconfigVariable: followedVariable(b, config)},
		tf.KubernetesProvider{Connection: withExistingFiles(b, config, connection)},
		tf.HelmProvider{Connection: connection, QPS: helmQPS, Burst: helmBurst},
		tf.KubectlProvider{Connection: withMirroredFiles(connection), Path: connection.Kubeconfig, LoadKubeconfig: connection.Host == "", Retries: kubectlRetries},
	} {
		name := body.Provider()
		blocks[name] = tf.Provider{Alias: b.Cluster.Name, Config: body, Override: b.Map("overrides."+name, config.Overrides[name])}
	}
	return blocks
}

// Provider declares the cluster's kubernetes, helm or kubectl provider, and returns its reference, for the
// provider argument of a resource of your own.
func (c *Cluster) Provider(name string) string {
	described := cdk.UnitOf(c).Cluster
	var problems problem.List
	problem.OneOf(&problems, "Provider", name, tf.Kubectl, tf.Kubernetes, tf.Helm)
	cdk.Misused(c, problems)
	cdk.Changed(c)
	described.Keep[name] = true
	described.Lent[name] = true
	return cmp.Or(described.Given[name], name+"."+described.Name)
}
