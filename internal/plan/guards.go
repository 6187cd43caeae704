package plan

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// On engine native, a resource of our provider comes before each helm_release and another after it. They are no steps
// of their own: the three stand in the order as one.

type guards struct{ before, after *tf.Resource }

// guardRelease gives a release's step its guards, and a helm_release that follows them.
func (a *assembler) guardRelease(u *Unit, step *Step) {
	release, declared := u.Release, *u.Release.Resource.Block.(*tf.HelmRelease)
	declared.Meta = tf.Meta{}
	inputs := func(after ...string) tf.ObjectInputs {
		given := tf.ObjectInputs{
			Owner: inventoryOf(u.Cluster).Ref("id"), Values: map[string][]tf.SlotValue{}, Secrets: map[string]string{}, After: append([]string{}, after...),
			Cluster: inventoryOf(u.Cluster).Ref("cluster"),
		}
		if release.SecretValues != "" {
			// Terraform normalizes text, so these are compared as Helm gets them.
			given.Secrets[wire.SecretValues] = expr.Value("{for name, value in %s : name => base64encode(base64decode(value))}", release.SecretValues)
		}
		return given
	}
	before := &tf.Resource{Name: release.Resource.Name, Block: &tf.BeforeRelease{Release: releaseName(release), Inputs: inputs(), Settings: declared}}
	after := &tf.Resource{Name: release.Resource.Name, Block: &tf.AfterRelease{Release: releaseName(release), Inputs: inputs(release.Resource.Settled())}}
	step.guards = &guards{before, after}

	guarded := declared
	// Both count only for an install, and a change would upgrade a release that state has from an earlier version.
	guarded.Lifecycle = &tf.Lifecycle{IgnoreChanges: []string{"create_namespace", "upgrade_install"}}
	guarded.CreateNamespace = false
	block := &tf.GuardedRelease{
		HelmRelease: guarded, Revision: before.Attribute("revision").Value(), Installed: before.Attribute("installed").Value(),
	}
	for _, name := range release.SecretNames {
		block.SecretValues = append(block.SecretValues, tf.ReleaseValue{
			Name: expr.Literal(name), Type: "string", Value: expr.Ref(escapedForHelm, release.SecretValues, expr.Quote(expr.Literal(name))),
		})
	}
	step.Resource.Block = block
	a.document.Resources = append(a.document.Resources, before, after)
}

// escapedForHelm spells a value as --set-string takes it.
const escapedForHelm = `replace(base64decode(%s[%s]), "/[\\\\,{]/", "\\$0")`

// notSettings are the arguments of an override that are not the helm provider's, or that may not be hashed.
var notSettings = []string{"depends_on", "lifecycle", "provider", "provisioner", "connection", "set_wo"}

// finishGuards gives the guards what is settled last: their release's place in the order, and its overrides.
func (a *assembler) finishGuards() {
	for _, step := range a.steps {
		if step.guards == nil {
			continue
		}
		provider := tf.Native + "." + step.cluster.Name
		before, after := step.guards.before, step.guards.after
		*before.Block.Common() = tf.Meta{Provider: provider, DependsOn: step.Resource.Block.Common().DependsOn}
		*after.Block.Common() = tf.Meta{Provider: provider}
		if override := step.Resource.Override; override != nil {
			settings := maps.Clone(override)
			maps.DeleteFunc(settings, func(name string, _ any) bool { return slices.Contains(notSettings, name) })
			before.Override = map[string]any{"settings": settings}
		}
	}
}

// describeReleases returns a cluster's guarded releases as the provider gets them.
func (a *assembler) describeReleases(cluster *Cluster) map[string]*wire.Release {
	described := map[string]*wire.Release{}
	for _, u := range a.stack.Units {
		if u.Release == nil || u.Cluster != cluster || cluster.Engine != apply.Native {
			continue
		}
		block := u.Release.Resource.Block.(*tf.HelmRelease)
		described[releaseName(u.Release)] = &wire.Release{
			Position: u.place().String(), Digest: literalDigest(slices.Concat([]string{block.Repository, block.Chart, block.Version}, block.Values)),
			Adopt: block.TakeOwnership, TakesOver: u.Release.TakesOver, CreateNamespace: block.CreateNamespace, Wait: block.Wait, Atomic: block.Atomic,
			Timeout: wire.Timeout(block.Seconds()), HidesValues: block.HideValues > 0, LeaveFields: u.Release.LeaveFields,
		}
	}
	return described
}

// literalDigest leaves out tokens, whose spelling differs from one synthesis to the next.
func literalDigest(texts []string) string {
	literal := slices.DeleteFunc(expr.Split(strings.Join(texts, "\n")), func(segment expr.Segment) bool { return segment.Expression })
	encoded, _ := json.Marshal(literal) // strings only
	return wire.Digest(encoded)[:24]
}
