package plan

import (
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// releasesOf returns the units that install a chart.
func (a *assembler) releasesOf(units []*Unit) (releases []*Unit) {
	first := map[kube.ID]*Unit{}
	for _, u := range units {
		if u.Release == nil {
			continue
		}
		if earlier := first[u.Release.ID()]; earlier != nil {
			a.refuse(u, "", "the release %s/%s is also installed by %s", u.Release.ID().Namespace, u.Release.ID().Name,
				earlier.Label)
		}
		first[u.Release.ID()] = u
		releases = append(releases, u)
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
func (a *assembler) linkReleases(c *clusterPlan, releases []*Unit) {
	if releases == nil {
		return
	}
	members, namespaces := c.members, map[string]*tf.Resource{}
	for _, m := range members {
		if m.GroupKind == kube.Namespace {
			namespaces[m.Name] = c.placed[m.Object].Resource
		}
		if server := serving(releases, m.GroupKind); server != nil {
			a.link(c.placed[m.Object].Resource, server.Release.Resource, false)
		}
	}
	for _, u := range releases {
		name := u.Release.ID().Namespace
		if namespaces[name] == nil && needsEarlyNamespace(u, releases, members) {
			namespaces[name] = a.namespaceMaker(c.Cluster, name)
			for _, m := range members {
				if m.Namespace == name {
					a.link(c.placed[m.Object].Resource, namespaces[name], true)
				}
			}
		}
		for _, m := range earlyMembers(u, members) {
			// A token may come from the release itself, and Terraform would then find a cycle.
			if m.GroupKind == kube.Secret && a.isTraced(m) {
				a.link(u.Release.Resource, c.placed[m.Object].Resource, false)
			}
		}
	}
	for _, u := range releases {
		if namespace := namespaces[u.Release.ID().Namespace]; namespace != nil {
			a.link(u.Release.Resource, namespace, true)
		}
	}
}

// earlyMembers lists the objects in a release's namespace that do not wait for the release.
func earlyMembers(release *Unit, members []member) (early []member) {
	for _, m := range members {
		if m.Namespace == release.Release.ID().Namespace && !m.unit.reaches(release, map[*Unit]bool{}) {
			early = append(early, m)
		}
	}
	return early
}

// needsEarlyNamespace reports whether something needs the namespace that a release creates before the release does.
func needsEarlyNamespace(release *Unit, releases []*Unit, members []member) bool {
	name := release.Release.ID().Namespace
	if !release.Release.Block().CreateNamespace || slices.Contains(standingNamespaces, name) {
		return false
	}
	return earlyMembers(release, members) != nil || slices.ContainsFunc(releases, func(other *Unit) bool {
		return other.Release.ID().Namespace == name && !other.Release.Block().CreateNamespace
	})
}

// earlyNamespaces returns the Namespaces that engine native creates ahead of releases.
func (a *assembler) earlyNamespaces(cluster *Cluster, releases []*Unit, members []member) (added []member) {
	for _, u := range releases {
		id := kube.Namespace.Named("", u.Release.ID().Namespace)
		isIt := func(m member) bool { return m.ID == id }
		if slices.ContainsFunc(members, isIt) || slices.ContainsFunc(added, isIt) ||
			!needsEarlyNamespace(u, releases, members) {
			continue
		}
		body := kube.Map{"apiVersion": "v1", "kind": id.Kind, "metadata": map[string]any{"name": id.Name}}
		o := apply.Object{Object: kube.NewObject(body, u.place()), Options: &apply.Options{}, Implicit: true, IfMissing: true}
		a.police(u, &o)
		added = append(added, member{unit: cluster.Unit, Object: &engine.Object{Object: o, Engine: apply.Native}})
	}
	return added
}

func holdsToken(s string) bool { return expr.Tokens(s) != nil }

// namespaceMaker is earlyNamespaces for a cluster of engine kubectl. An empty chart creates the namespace without a
// further provider, and never deletes it.
func (a *assembler) namespaceMaker(cluster *Cluster, namespace string) *tf.Resource {
	id := kube.GroupKind{Group: "fluxstack", Kind: "Namespace"}.Named("", namespace)
	return a.addResource(&tf.Resource{Name: id.Label(cluster.Name), Block: &tf.HelmRelease{
		Name: apply.ReleaseName(a.stack.Name, "namespace"), Namespace: namespace, CreateNamespace: true, UpgradeInstall: true,
		Chart: a.document.AddChart("empty", "empty", nil), Version: apply.ChartVersion,
	}}, cluster).Resource
}
