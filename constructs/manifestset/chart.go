package manifestset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/helmchart"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/manifest"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Chart is a Helm chart as a source of objects.
type Chart struct {
	// Repository is an https:// or oci:// URL, or alias:NAME for one from "helm repo add". Without one, chart is a path
	// or a URL.
	Repository string `json:"repository"`
	// Chart is a name in the repository, an oci:// or https:// URL, or the path of a folder or archive.
	Chart string `json:"chart"`
	// Version is one exact version. A chart from a repository or registry needs it.
	Version string `json:"version"`
	// Name is the release name that templates see, and most objects are named after. The default is the set's name.
	Name string `json:"name"`
	// Namespace is the one that templates see, and that of objects that name none. The default is the set's.
	Namespace string `json:"namespace"`
	// ValuesFiles are YAML files of values. Later ones win.
	ValuesFiles []string `json:"valuesFiles"`
	// Values win over the files. Both may use the set's vars.
	Values map[string]any `json:"values"`
	// KubeVersion is the version of Kubernetes that templates see. The default is 1.36.0.
	KubeVersion string `json:"kubeVersion"`
	// APIVersions are the APIs that templates see beside Kubernetes' own, such as monitoring.coreos.com/v1.
	APIVersions []string `json:"apiVersions"`
	// CreateNamespace makes the namespace if it is missing, and never deletes it. The default is true.
	CreateNamespace *bool `json:"createNamespace"`
	// Hooks runs the chart's install and upgrade hooks, which needs engine native. The default is true.
	Hooks *bool `json:"hooks"`
}

func (c *Chart) source(setName, setNamespace string) *manifest.Chart {
	if c == nil {
		return nil
	}
	return &manifest.Chart{
		Reference: helmchart.Reference{Repository: c.Repository, Chart: c.Chart, Version: c.Version},
		Name:      cmp.Or(c.Name, setName), Namespace: cmp.Or(c.Namespace, setNamespace, kube.DefaultNamespace),
		ValuesFiles: c.ValuesFiles, Values: c.Values, KubeVersion: c.KubeVersion, APIVersions: c.APIVersions,
		SkipHooks: !kit.OnByDefault(c.Hooks),
	}
}

// placeInChartNamespace settles where a chart's object goes, if the set would put it elsewhere. A namespace on a custom
// resource that takes none is dropped later.
func placeInChartNamespace(m *manifest.Object, setNamespace string) {
	isElsewhere := m.Chart != nil && m.Chart.Namespace != cmp.Or(setNamespace, kube.DefaultNamespace)
	if isElsewhere && m.Namespace == "" && m.BuiltinScope() != kube.ClusterScoped {
		m.SetNamespace(m.Chart.Namespace)
	}
}

// addChartNamespaces declares the namespaces of charts. One that the stack declares itself takes their place.
func addChartNamespaces(b *kit.Builder, config Config, options *apply.Options) {
	kept := *options
	kept.Teardown = false
	for _, source := range config.Sources {
		if source.Chart == nil || !kit.OnByDefault(source.Chart.CreateNamespace) {
			continue
		}
		name := cmp.Or(source.Chart.Namespace, config.Namespace, kube.DefaultNamespace)
		if slices.Contains(systemNamespaces, name) {
			continue
		}
		body := kube.Map{"apiVersion": "v1", "kind": kube.Namespace.Kind, "metadata": map[string]any{"name": name}}
		b.AddObject(apply.Object{
			Object: kube.NewObject(body, problem.Position{}), Options: &kept,
			Implicit: true, IfMissing: options.Engine == apply.Native,
		})
	}
}

var systemNamespaces = []string{kube.DefaultNamespace, "kube-system", "kube-public", "kube-node-lease"}

// finishCharts does what Helm's annotations ask, once the objects are as they will be applied. objects[i] is found[i].
func finishCharts(b *kit.Builder, found []*manifest.Object, objects []apply.Object) {
	charts := map[*manifest.Chart][]apply.Object{}
	for i, m := range found {
		if m.Chart != nil {
			b.Problems = append(b.Problems, m.CheckRendered(objects[i].Body)...)
			charts[m.Chart] = append(charts[m.Chart], objects[i])
		}
	}
	digests := map[*manifest.Chart]string{}
	for i, m := range found {
		o := &objects[i]
		isHook := m.Hook != nil && m.Hook.IsHook
		if isHook && o.Options.Engine != apply.Native {
			b.Problems = append(b.Problems, m.Problem("is a hook, and hooks need engine native; this set's is %s. "+
				"To go without them, give the chart hooks: false", o.Options.Engine))
		}
		if !isHook || o.GroupKind != kube.Job && o.GroupKind != kube.Pod {
			isKept := strings.EqualFold(strings.TrimSpace(o.Annotation("helm.sh/resource-policy")), "keep")
			o.Keep = o.Keep || m.Chart != nil && isKept
			continue
		}
		o.Replace = true
		if o.GroupKind == kube.Pod && o.Wait.IsZero() {
			o.Wait.Fields = []apply.Field{{Path: "status.phase", Value: "Succeeded"}}
		}
		if m.RunsOnUpgrade() {
			if digests[m.Chart] == "" {
				digests[m.Chart] = digestOf(charts[m.Chart])
			}
			o.Body = withDigest(&o.Object, digests[m.Chart])
		}
	}
}

// digestOf leaves out Secrets' values: it goes into state, where a hash would confirm a guess.
func digestOf(objects []apply.Object) string {
	bodies := make([]any, len(objects))
	for i, o := range objects {
		body := o.Body
		if o.GroupKind == kube.Secret {
			body = body.Without("data").Without("stringData")
		}
		bodies[i] = map[string]any(body)
	}
	return expr.Digest(expr.JSON(bodies), 16)
}

// withDigest writes to a field that cannot be changed, so that another digest replaces the hook and it runs again.
func withDigest(hook *kube.Object, digest string) kube.Map {
	if hook.GroupKind == kube.Job {
		return hook.Body.With(digest, "spec", "template", "metadata", "annotations", "fluxstack/chart-digest")
	}
	var containers []any
	for _, container := range hook.Body.Maps("spec", "containers") {
		env, _ := container["env"].([]any)
		env = append(slices.Clip(env), map[string]any{"name": "FLUXSTACK_CHART_DIGEST", "value": digest})
		containers = append(containers, map[string]any(container.With(env, "env")))
	}
	return hook.Body.With(containers, "spec", "containers")
}
