package cdk

import (
	"slices"
	"time"

	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/tf"
)

// OnByDefault reads a setting that is true unless it is set to false.
func OnByDefault(setting *bool) bool { return setting == nil || *setting }

// Duration checks an optional duration. In Go, a bare 300 is nanoseconds, which nobody means.
func (b *Builder) Duration(field string, duration time.Duration) time.Duration {
	if duration != 0 && duration < time.Second {
		b.Problems.Field(field, "%s is less than a second", duration)
	}
	return duration
}

// Uninstall drops all that the construct and its children declared, but for their providers: Terraform needs
// those to delete what they made.
func (b *Builder) Uninstall() {
	if b.Problems != nil {
		return // the cluster would outlive the construct, and keep its providers
	}
	for _, u := range b.Stack.Units[slices.Index(b.Stack.Units, b.Unit):] {
		providers, variables, locals := u.Providers, u.Variables, u.Locals
		u.Document, u.Objects, u.Release, u.Overrides = tf.NewDocument(), nil, nil, nil
		u.Providers, u.Variables, u.Locals = providers, variables, locals
	}
	b.Cluster.Keep[tf.Kubernetes], b.Cluster.Keep[tf.Helm] = true, true
	if b.Cluster.Engine == engine.Kubectl {
		b.Cluster.Keep[tf.Kubectl] = true
	}
}
