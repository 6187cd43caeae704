// Package helmrelease installs a Helm chart from a repository, an OCI registry or a local path.
package helmrelease

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/helmchart"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/value"
)

// Config describes a release.
type Config struct {
	// Cluster is where the release goes.
	Cluster *cluster.Cluster `json:"-"`
	// Name is the release's name. The default is the construct's id.
	Name string `json:"name"`
	// Namespace defaults to "default".
	Namespace string `json:"namespace"`
	// Repository is an https:// or oci:// URL, or alias:NAME for a private one from "helm repo add". Without one,
	// chart is a path or a URL.
	Repository string `json:"repository"`
	// Chart is a name in the repository, an oci:// or https:// URL, or the path of a folder or archive.
	Chart string `json:"chart"`
	// Version is one exact version. A chart from a repository or registry needs it.
	Version string `json:"version"`
	// ValuesFiles are YAML files of values. Later ones win.
	ValuesFiles []string `json:"valuesFiles"`
	// Values win over the files. They are kept in state.
	Values map[string]any `json:"values"`
	// SecretValues win over all others, and stay out of state and plans. Each name is a path, such as auth.apiKey.
	SecretValues map[string]value.Value `json:"secretValues"`
	// CreateNamespace makes the namespace if it is missing, and never deletes it. The default is true.
	CreateNamespace *bool `json:"createNamespace"`
	// Wait ends the apply only once the release's workloads are ready. The default is true.
	Wait *bool `json:"wait"`
	// Hooks runs the chart's hooks. The default is true.
	Hooks *bool `json:"hooks"`
	// Timeout bounds the wait and each hook. The default is 5m.
	Timeout time.Duration `json:"timeout"`
	// Atomic rolls a failed install or upgrade back. By default it is left to be looked at.
	Atomic bool `json:"atomic"`
	// Adopt takes over a release of this name that someone else installed, and any object of the chart that exists.
	Adopt bool `json:"adopt"`
	// LeaveFields lists, by Kind or Kind/name, the fields that another controller changes, and that are not put back.
	LeaveFields map[string][]string `json:"leaveFields"`
	// TakeOver is the address of a hand-written helm_release in this state that becomes this release.
	TakeOver string `json:"takeOver"`
	// Overrides is raw Terraform JSON, by resource type or address.
	Overrides map[string]map[string]any `json:"overrides"`

	// Defaults are values below the files, for a construct that wraps a chart.
	Defaults map[string]any `json:"-"`
	// Serves reports whether the chart installs a kind. Objects of that kind then wait for the release.
	Serves func(kube.GroupKind) bool `json:"-"`
	// DependsOn comes before the release.
	DependsOn []cdktf.ITerraformDependable `json:"-"`
}

// Release is an installed chart.
type Release struct {
	kit.Construct
	constructs.IConstruct
	resource *tf.Resource
}

const history = 10

var releaseAddress = regexp.MustCompile(`^(module\.[\w-]+(\[.+\])?\.)*helm_release\.[\w-]+(\[.+\])?$`)

// New adds a release.
func New(scope constructs.Construct, id string, config Config) (*Release, error) {
	spec := kit.Spec{
		Kind: "helmrelease", Config: &config,
		Cluster: config.Cluster, DependsOn: config.DependsOn, Overrides: config.Overrides,
	}
	installed := &Release{}
	err := kit.Build(installed, scope, id, spec, func(b *kit.Builder) { installed.resource = addRelease(b, id, config) })
	if err != nil {
		return nil, err
	}
	return installed, nil
}

func addRelease(b *kit.Builder, id string, config Config) *tf.Resource {
	identity := kube.HelmRelease.Named(cmp.Or(config.Namespace, kube.DefaultNamespace), cmp.Or(config.Name, id))
	b.Problems.Add("namespace", kube.CheckNamespace(identity.Namespace))
	b.Problems.Add("name", helmchart.CheckName(identity.Name))
	label := identity.Label(b.Cluster.Name)
	block := releaseBlock(b, identity, config)
	locateChart(b, config, label, block)
	resource := b.AddResource(label, block)
	b.SetRelease(apply.Release{
		Resource: resource, Serves: config.Serves, LeaveFields: config.LeaveFields, TakesOver: config.TakeOver != "",
		SecretValues: addSecretValues(b, label, config.SecretValues),
		SecretNames:  slices.Sorted(maps.Keys(config.SecretValues)),
		SecretEnv:    secretvalue.EnvAmong(b, "secretValues", config.SecretValues),
	})
	checkNativeSettings(b, config)
	if config.TakeOver != "" {
		takeOver(b, config.TakeOver, resource)
	}
	return resource
}

func releaseBlock(b *kit.Builder, identity kube.ID, config Config) *tf.HelmRelease {
	block := &tf.HelmRelease{
		Name: identity.Name, Namespace: identity.Namespace, Values: values(b, config),
		CreateNamespace: kit.OnByDefault(config.CreateNamespace), SkipHooks: !kit.OnByDefault(config.Hooks),
		Wait: kit.OnByDefault(config.Wait), Timeout: int(b.Duration("timeout", config.Timeout).Seconds()),
		Atomic: config.Atomic, TakeOwnership: config.Adopt, RetryFailed: true, ResetValues: true, MaxHistory: history,
	}
	if slices.ContainsFunc(block.Values, expr.Deferred) {
		block.HideValues = 1
	}
	return block
}

func takeOver(b *kit.Builder, address string, resource *tf.Resource) {
	if !releaseAddress.MatchString(address) {
		b.Problems.Field("takeOver",
			"%q is not the address of a helm_release; `terraform state list` shows them", address)
	}
	b.Move(address, resource)
}

// Attribute returns a token for an attribute of the helm_release, such as "metadata.app_version".
func (r *Release) Attribute(name string) string {
	return kit.Token(r, r.resource.Attribute(name))
}

// values passes everything as documents. Helm's --set syntax would need escaping, and would retype values.
func values(b *kit.Builder, config Config) (documents []string) {
	add := func(data map[string]any) {
		if len(data) > 0 {
			documents = append(documents, expr.JSON(data))
		}
	}
	add(b.Map("defaults", config.Defaults))
	for i, name := range config.ValuesFiles {
		data, err := helmchart.ReadValues(b, name)
		b.Problems.Add(fmt.Sprintf("valuesFiles.%d", i), err)
		add(data)
	}
	add(b.Map("values", config.Values))
	return documents
}

// WithChart returns the config with a published chart filled in, unless it names a chart of its own.
// It is for constructs that wrap one. A repository alone is taken for a mirror.
func (c Config) WithChart(repository, chart, version string) Config {
	if c.Chart == "" || c.Chart == chart {
		c.Repository = cmp.Or(c.Repository, repository)
		c.Chart = chart
		c.Version = cmp.Or(c.Version, version)
	}
	return c
}

// AlsoServing returns the config with more kinds in Serves. It is for constructs that wrap a chart.
func (c Config) AlsoServing(serves func(kube.GroupKind) bool) Config {
	own := c.Serves
	c.Serves = func(kind kube.GroupKind) bool { return serves(kind) || own != nil && own(kind) }
	return c
}
