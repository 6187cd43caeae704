package assembly

import (
	"slices"

	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/expr"
	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/tf"
	"github.com/fluxstack/fluxstack/internal/yamldoc"
)

// releasesOf returns the units that install a chart.
func (a *assembler) releasesOf(units []*Unit) (releases []*Unit) {
	first := map[kube.ID]*Unit{}
	for _, u := range units {
		if u.Release == nil {
			continue
		}
		if earlier := first[u.Release.ID]; earlier != nil {
			a.problems = append(a.problems, u.problem("", "the release "+u.Release.Namespace+"/"+u.Release.Name+" is also installed by "+earlier.Label))
		}
		first[u.Release.ID], releases = u, append(releases, u)
	}
	return releases
}

func serving(releases []*Unit, kind kube.GroupKind) *Unit {
	for _, u := range releases {
		if u.Release.Serves != nil && u.Release.Serves(kind) {
			return u
		}
	}
	return nil
}

var standingNamespaces = []string{kube.DefaultNamespace, "kube-system", "kube-public"}

// linkReleases orders charts among objects. A chart's content is unknown here, so only its namespace tells.
func (a *assembler) linkReleases(cluster *Cluster, releases []*Unit, members []member) {
	if releases == nil {
		return
	}
	namespaces, inNamespace := map[string]*tf.Resource{}, map[string][]member{}
	for _, m := range members {
		if m.GroupKind == kube.Namespace {
			namespaces[m.Name] = m.Resource
		}
		inNamespace[m.Namespace] = append(inNamespace[m.Namespace], m)
		if server := serving(releases, m.GroupKind); server != nil {
			a.link(m.Resource, server.Release.Resource, false)
		}
	}
	for _, u := range releases {
		name := u.Release.Namespace
		early := slices.DeleteFunc(slices.Clone(inNamespace[name]), func(m member) bool { return m.unit.reaches(u, map[*Unit]bool{}) })
		needed := len(early) > 0 || slices.ContainsFunc(releases, func(other *Unit) bool { return other.Release.Namespace == name && !other.Release.CreatesNamespace })
		if namespaces[name] == nil && u.Release.CreatesNamespace && needed && !slices.Contains(standingNamespaces, name) {
			namespaces[name] = a.namespaceMaker(cluster, name)
			for _, m := range inNamespace[name] {
				a.link(m.Resource, namespaces[name], true)
			}
		}
		for _, m := range early {
			// A token may come from the release itself, and Terraform would then find a cycle.
			if m.GroupKind == kube.Secret && m.unit.External == nil && !yamldoc.AnyString(map[string]any(m.Body), holdsToken) {
				a.link(u.Release.Resource, m.Resource, false)
			}
		}
	}
	for _, u := range releases {
		if namespace := namespaces[u.Release.Namespace]; namespace != nil {
			a.link(u.Release.Resource, namespace, true)
		}
	}
}

func holdsToken(s string) bool { return expr.Tokens(s) != nil }

// namespaceMaker creates a release's namespace ahead of it, for objects that the release may need in order to
// turn ready. An empty chart does that without a further provider, and never deletes the namespace.
func (a *assembler) namespaceMaker(cluster *Cluster, namespace string) *tf.Resource {
	id := kube.GroupKind{Group: "fluxstack", Kind: "Namespace"}.Named("", namespace)
	return a.addStep(&tf.Resource{Name: id.Label(cluster.Name), Block: &tf.HelmRelease{
		Name: engine.ReleaseName(a.stack.Name, "namespace"), Namespace: namespace, CreateNamespace: true, UpgradeInstall: true,
		Chart: engine.AddChart(a.document, "empty", "empty", nil), Version: engine.ChartVersion,
	}}, cluster).Resource
}
