package main

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/value"
)

// Config describes a message broker.
type Config struct {
	Cluster *cluster.Cluster
	// License goes in a Secret, and stays out of state.
	License value.Value
	// Queues holds the most messages of each queue, by its name.
	Queues map[string]int
	// Timeout bounds the wait for each queue. The default is 2m.
	Timeout   time.Duration
	DependsOn []cdktf.ITerraformDependable
}

// Broker is a broker's operator, its Secrets and its queues. What depends on it waits until the queues are ready.
type Broker struct {
	kit.Construct
	constructs.IConstruct
	admin *tf.Resource
}

const (
	namespace = "broker"
	group     = "broker.example.com"
)

var (
	adminSecret   = kube.Secret.Named(namespace, "admin")
	licenseSecret = kube.Secret.Named(namespace, "license")
)

// NewBroker adds a broker.
func NewBroker(scope constructs.Construct, id string, config Config) (*Broker, error) {
	broker := &Broker{}
	spec := kit.Spec{Kind: "broker", Config: &config, Cluster: config.Cluster, DependsOn: config.DependsOn}
	err := kit.Build(broker, scope, id, spec, func(b *kit.Builder) {
		broker.admin = addAdminPassword(b)
		license := secretvalue.Resolve(b, "license", config.License)
		b.AddObject(apply.Secret(licenseSecret, map[string]any{"key": license.Base64}))
		addOperator(b, config)
		for _, name := range slices.Sorted(maps.Keys(config.Queues)) {
			addQueue(b, name, config)
		}
	})
	if err != nil {
		return nil, err
	}
	return broker, nil
}

// PasswordID returns a token that changes whenever the administrator's password is made anew.
func (b *Broker) PasswordID() string { return kit.Token(b, b.admin.Attribute("metadata[0].uid")) }

// randomPassword is a block of a provider that fluxstack does not know.
type randomPassword struct {
	tf.Meta
	Length int `json:"length"`
}

func (*randomPassword) Type() string { return "random_password" }

// addAdminPassword makes a password that lives only in the cluster.
func addAdminPassword(b *kit.Builder) *tf.Resource {
	b.RequireProvider("random", tf.Requirement{Source: "hashicorp/random", Version: "~> 3.7"})
	name := adminSecret.Label(b.Cluster.Name)
	password := b.AddResource(name, &randomPassword{Length: 32})
	password.Mode = tf.Ephemeral
	secret := b.AddResource(name, &tf.Secret{
		Metadata:     tf.Metadata{Name: adminSecret.Name, Namespace: namespace},
		Text:         map[string]string{"password": password.Ref("result")},
		TextRevision: 1,
	})
	b.AddObject(apply.Object{Object: kube.Object{ID: adminSecret}, Resource: secret})
	return secret
}

func addOperator(b *kit.Builder, config Config) {
	_, err := helmrelease.New(b.Scope, "operator", helmrelease.Config{
		Cluster:   config.Cluster,
		Namespace: namespace,
		Chart:     "chart",
		Values:    map[string]any{"adminSecret": adminSecret.Name},
		Serves:    func(kind kube.GroupKind) bool { return kind.Group == group },
	})
	b.Problems.Add("operator", err)
}

func addQueue(b *kit.Builder, name string, config Config) {
	field, limit := "queues."+name, config.Queues[name]
	if limit < 1 {
		b.Problems.Field(field, "must hold at least one message")
	}
	queue := b.Manifest(field, map[string]any{
		"apiVersion": group + "/v1",
		"kind":       "Queue",
		"metadata":   map[string]any{"name": name, "namespace": namespace},
		"spec":       map[string]any{"limit": limit},
	})
	queue.Needs = []kube.ID{adminSecret, licenseSecret}
	b.AddObject(apply.Object{
		Object:  queue,
		Wait:    apply.Wait{Fields: []apply.Field{{Path: "status.observedGeneration", SameAs: "metadata.generation"}}},
		Timeout: cmp.Or(b.Duration("timeout", config.Timeout), 2*time.Minute),
	})
}
