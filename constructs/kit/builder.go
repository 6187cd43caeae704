package kit

import (
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// Builder gathers what one construct declares. It serves only until Build returns.
type Builder struct {
	// Problems takes all that is wrong with the config. Any problem makes Build fail.
	Problems problem.List
	// Cluster is where the construct goes. It is the zero value if there is none.
	Cluster apply.Cluster
	// Scope is where the constructs inside this one go.
	Scope constructs.Construct
	// Label names the construct in messages.
	Label string
	// UniqueName is unique in the stack, and fit for a Terraform address. It follows TreePath.
	UniqueName string
	// TreePath is the construct's path below its stack.
	TreePath  string
	StackName string

	node *cdk.Node
}

// AddObject declares a Kubernetes object in the construct's cluster.
func (b *Builder) AddObject(object apply.Object) {
	if options := object.Options; options != nil && options.Engine == apply.Helm && options.Bundle == "" {
		b.Problems.Field("", "%s is for engine helm, and its options name no Bundle", object.ID)
	}
	b.node.Declared.Objects = append(b.node.Declared.Objects, object)
}

// Manifest converts a Go value, such as an appsv1.Deployment with its apiVersion and kind, to an object, and checks it.
func (b *Builder) Manifest(field string, value any) kube.Object {
	object := kube.NewObject(kube.Map(b.Map(field, value)).WithoutServerFields(), problem.Position{})
	if fault := kube.CheckIdentity(object.Body); fault != nil {
		b.Problems.Field(field, "%s", fault.Message)
		return object
	}
	for _, fault := range kube.Check(&object) {
		b.Problems.Field(field, "%s: %s", object.ID, fault.Message)
	}
	return object
}

// SetRelease says that one of the construct's resources installs a chart. A construct has at most one.
func (b *Builder) SetRelease(release apply.Release) {
	for _, name := range release.SecretNames {
		if wire.ValuePath(name) == nil {
			b.Problems.Field("secretValues."+name,
				`is not a path of keys, such as auth.apiKey; write a dot in a key as \. and use no list`)
		}
	}
	b.node.Declared.Release = &release
}

// SetCluster makes the construct a cluster that others can be put in.
func (b *Builder) SetCluster(cluster apply.Cluster) {
	b.Cluster = cluster
	b.node.Cluster = &cdk.Cluster{Cluster: cluster, Node: b.node}
}

// WaitFor puts the construct's own objects and resources after others. Unlike Spec.DependsOn it does not reach the
// constructs inside this one, and so may name them.
func (b *Builder) WaitFor(dependencies ...cdktf.ITerraformDependable) {
	for _, dependency := range dependencies {
		b.Problems.Add("dependsOn", b.node.WaitFor(unwrap(dependency)))
	}
}

// Claim takes a name that only one construct of the stack may hold. If another has it, Claim returns that one's label.
func (b *Builder) Claim(name string) (holder string, taken bool) { return b.node.Claim(name) }
