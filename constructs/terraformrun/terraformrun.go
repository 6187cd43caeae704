// Package terraformrun has the Terraform Operator run a module inside the cluster.
package terraformrun

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Run is a Terraform object.
type Run struct {
	kit.Construct
	constructs.IConstruct
	// OutputsSecret names the Secret that takes the outputs, for a workload's envFrom.
	OutputsSecret string
}

const (
	operatorGroup  = "tf.galleybytes.com"
	defaultTimeout = 20 * time.Minute
)

var (
	apiVersions = map[API]string{
		TerraformOperator: operatorGroup + "/v1beta1",
		Infrakube:         "infrakube.galleybytes.com/v1",
	}
	// The phase stays "completed" for a moment after a change, so the last stage must be this generation's too.
	completed = []tf.FieldMatch{
		{Key: "status.phase", Value: "completed"},
		apply.Current(`stage:map\[generation:`, ` .*podType: .*state:complete\b`),
	}
	completedExactly = apply.Wait{Fields: []apply.Field{
		{Path: "status.stage.generation", SameAs: "metadata.generation"},
		{Path: "status.stage.state", Value: "complete"},
		{Path: "status.phase", Value: "completed"},
	}}
)

// run is one Run being built.
type run struct {
	*kit.Builder
	Config
	module module
}

// New adds a run.
func New(scope constructs.Construct, id string, config Config) (*Run, error) {
	common := kit.Spec{
		Kind: "terraformrun", Config: &config,
		Cluster: config.Cluster, DependsOn: config.DependsOn, Overrides: config.Overrides,
	}
	if config.Chart {
		common.Cluster = nil
	}
	added := &Run{OutputsSecret: config.OutputsSecret}
	if err := kit.Build(added, scope, id, common, func(b *kit.Builder) { declare(b, id, config) }); err != nil {
		return nil, err
	}
	return added, nil
}

func declare(b *kit.Builder, id string, config Config) {
	config.Name = cmp.Or(config.Name, id)
	config.API = cmp.Or(config.API, TerraformOperator)
	r := &run{Builder: b, Config: config, module: readModule(b, config.Module)}
	b.Problems.Add("name", kube.CheckNamespace(config.Name))
	b.Problems.Add("namespace", kube.CheckNamespace(config.Namespace))
	problem.OneOf(&b.Problems, "api", config.API, TerraformOperator, Infrakube)
	if config.Chart {
		r.writeChart()
		return
	}
	r.Namespace = cmp.Or(r.Namespace, kube.DefaultNamespace)
	r.addObjects()
}

func (r *run) moduleConfigMap() string { return r.Name + "-module" }

// bodies returns the Terraform object, and the ConfigMap of its module if it needs one.
func (r *run) bodies(variables []environmentVariable) (terraform, configMap kube.Map) {
	terraform = r.body(apiVersions[r.API], "Terraform", r.Name)
	terraform["spec"] = r.Map("", r.spec(variables))
	if r.module.needsConfigMap() {
		configMap = r.body("v1", kube.ConfigMap.Kind, r.moduleConfigMap())
		configMap["data"] = r.Map("module", r.module.files)
	}
	return terraform, configMap
}

func (r *run) body(apiVersion, kind, name string) kube.Map {
	metadata := map[string]any{"name": name, "namespace": r.Namespace}
	return kube.Map{"apiVersion": apiVersion, "kind": kind, "metadata": metadata}
}

// waits defaults to true with an outputs Secret: that exists from the start, and pods would not notice it being filled.
func (r *run) waits() bool {
	if r.Wait != nil {
		return *r.Wait
	}
	return r.OutputsSecret != ""
}

func (r *run) addObjects() {
	terraform, configMap := r.bodies(r.variableEnvironment(r.checkedVariables(true)))
	options := &apply.Options{PinnedVersion: true}
	object := apply.Object{Object: kube.NewObject(terraform, problem.Position{}), Options: options}
	r.checkOwnState(object)
	// What the run needs also outlives it, so the tasks that clear its finalizer can still start.
	for _, name := range r.secretNames() {
		object.Needs = append(object.Needs, kube.Secret.Named(r.Namespace, name))
	}
	object.Needs = append(object.Needs,
		kube.ServiceAccount.Named(r.Namespace, r.ServiceAccount), kube.StorageClass.Named("", r.StorageClass))
	if configMap != nil {
		files := apply.Object{Object: kube.NewObject(configMap, problem.Position{}), Options: options}
		r.AddObject(files)
		object.Needs = append(object.Needs, files.ID)
	}
	if r.OutputsSecret != "" {
		r.Problems.Add("outputsSecret", kube.CheckName(r.OutputsSecret))
		object.Makes = []kube.ID{kube.Secret.Named(r.Namespace, r.OutputsSecret)}
		// A Secret that the operator made would be deleted with the run, even under a renamed run that still fills it.
		empty := r.body("v1", kube.Secret.Kind, r.OutputsSecret)
		r.AddObject(apply.Object{Object: kube.NewObject(empty, problem.Position{}), Options: options, Implicit: true})
	}
	if r.Timeout != 0 && r.Wait == nil && !r.waits() {
		r.Problems.Field("timeout", "bounds a wait, and without an outputsSecret there is none; set wait: true")
	}
	if r.waits() {
		object.Timeout = cmp.Or(r.Duration("timeout", r.Timeout), defaultTimeout)
		object.Wait = completedExactly
		object.RegistryWait = &apply.RegistryWait{Fields: completed}
	}
	r.AddObject(object)
}

// checkOwnState refuses two runs on one state, each of which would destroy what the other made.
func (r *run) checkOwnState(object apply.Object) {
	if r.Backend != "" {
		return
	}
	holder, taken := r.Claim("state " + r.Builder.Cluster.Name + " " + object.Body.String("spec", "backend"))
	if taken {
		r.Problems.Field("stateSuffix",
			"gives the same state as %s, and each run would destroy what the other made", holder)
	}
}

func (r *run) secretNames() []string {
	names := []string{r.CredentialsSecret}
	if r.GitSecret != nil {
		names = append(names, r.GitSecret.Secret)
	}
	for _, keys := range []map[string]SecretKey{r.SecretVariables, r.Credentials} {
		for _, key := range keys {
			names = append(names, key.Secret)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// NewOperator installs the Terraform Operator, by default as terraform-operator in tf-system. The runs in
// its cluster wait for it, and are gone before it goes.
func NewOperator(scope constructs.Construct, id string, config helmrelease.Config) (*helmrelease.Release, error) {
	config = config.WithChart("https://galleybytes.github.io/helm-charts", "terraform-operator", "0.7.3")
	config = config.AlsoServing(isOperatorsKind)
	config.Name = cmp.Or(config.Name, "terraform-operator")
	config.Namespace = cmp.Or(config.Namespace, "tf-system")
	return helmrelease.New(scope, id, config)
}

func isOperatorsKind(kind kube.GroupKind) bool {
	return strings.HasSuffix(kind.Group, ".galleybytes.com")
}
