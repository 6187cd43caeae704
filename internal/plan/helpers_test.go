package plan

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/enginetest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

const (
	configMap  = enginetest.ConfigMap
	secret     = enginetest.Secret
	kettle     = enginetest.Kettle
	definition = enginetest.Definition
	namespace  = enginetest.Namespace
	deployment = enginetest.Deployment
)

var allEngines = []apply.Engine{apply.Native, apply.Kubectl, apply.Helm, apply.Kubernetes}

// emptyStack has a cluster, which is its first unit.
func emptyStack() *Stack {
	stack := &Stack{Name: "dev", Resolve: func(string) string { return "${random_id.a.hex}" }}
	stack.Project = []*Stack{stack}
	addCluster(stack, "main")
	return stack
}

func addCluster(stack *Stack, name string) *Cluster {
	cluster := &Cluster{Cluster: apply.Cluster{
		Name: name, Engine: apply.Native, RecordNamespace: kube.DefaultNamespace, Connection: tf.Connection{Context: "prod"},
		Providers: map[string]tf.Provider{}, Keep: map[string]bool{},
	}}
	configs := []tf.ProviderConfig{tf.NativeProvider{}, tf.KubectlProvider{}, tf.HelmProvider{}, tf.KubernetesProvider{}}
	for _, config := range configs {
		cluster.Providers[config.Provider()] = tf.Provider{Alias: name, Config: config}
	}
	cluster.Unit = &Unit{Terraform: tfdoc.New(), Stack: stack, Name: name, Label: name, Cluster: cluster}
	stack.Units = append(stack.Units, cluster.Unit)
	return cluster
}

func addUnit(stack *Stack, name string) *Unit {
	u := &Unit{Terraform: tfdoc.New(), Stack: stack, Name: name, Label: name, Cluster: stack.Units[0].Cluster}
	stack.Units = append(stack.Units, u)
	return u
}

// addSet declares each manifest on a line of its own in the file NAME.yaml.
func addSet(t *testing.T, stack *Stack, name string, engine apply.Engine, manifests ...string) *Unit {
	u, options := addUnit(stack, name), &apply.Options{Engine: engine, Bundle: name}
	for i, text := range manifests {
		object := enginetest.Parse(t, text, problem.Position{File: name + ".yaml", Line: i + 1})
		u.Objects = append(u.Objects, apply.Object{Object: object, Options: options})
	}
	return u
}

func addRelease(stack *Stack, name, namespace string) *Unit {
	u := addUnit(stack, name)
	block := &tf.HelmRelease{Name: name, Namespace: namespace, Chart: name, CreateNamespace: true}
	u.Release = &apply.Release{Resource: u.Terraform.Add(name, block)}
	return u
}

// addWritten declares the Secret apps/key, which a block of the unit's own writes.
func addWritten(stack *Stack, block tf.Block) *Unit {
	u, id := addUnit(stack, "key"), kube.Secret.Named("apps", "key")
	u.Objects = []apply.Object{{Object: kube.Object{ID: id}, Resource: u.Terraform.Add(id.Label(u.Cluster.Name), block)}}
	return u
}

func assemble(t *testing.T, stack *Stack) *Assembly {
	t.Helper()
	assembled, err := stack.Assemble()
	testkit.OK(t, err)
	return assembled
}

func refused(t *testing.T, stack *Stack, fragments ...string) {
	t.Helper()
	_, err := stack.Assemble()
	testkit.Refused(t, err, fragments...)
}

// written is all the text of an assembly: its Terraform, and the files beside it.
func written(t *testing.T, assembled *Assembly) string {
	var text strings.Builder
	text.WriteString(enginetest.Text(t, assembled.Document))
	for _, name := range slices.Sorted(maps.Keys(assembled.Document.Files)) {
		text.Write(assembled.Document.Files[name].Content)
	}
	return text.String()
}

// stepOf finds a step by its String.
func stepOf(t *testing.T, assembled *Assembly, name string) *Step {
	t.Helper()
	i := slices.IndexFunc(assembled.Steps, func(step *Step) bool { return step.String() == name })
	if i < 0 {
		t.Fatalf("%s is not among %v", name, assembled.Steps)
	}
	return assembled.Steps[i]
}

// waits reports whether one step waits for another directly.
func waits(t *testing.T, assembled *Assembly, later, first string) bool {
	t.Helper()
	return slices.Contains(stepOf(t, assembled, later).WaitsFor, stepOf(t, assembled, first))
}

// twoStacks are of one project, and reach one cluster.
func twoStacks() (stack, other *Stack) {
	stack, other = emptyStack(), emptyStack()
	other.Name = "other"
	stack.Project = []*Stack{stack, other}
	other.Project = stack.Project
	return stack, other
}
