package native

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// guarded is a helm_release with a resource of our provider before it, and another after it.
type guarded struct {
	*engine.Release
	before, after *tf.Resource
	described     *wire.Release
}

func (g guarded) name() string { return g.ID().Namespace + "/" + g.ID().Name }

func (e *Engine) Guard(release *engine.Release) *engine.Guards {
	g := guarded{Release: release, described: describeRelease(release)}
	inputs := func(after ...string) Inputs {
		given := e.inputs(after...)
		if release.SecretValues != "" {
			given.Secrets[wire.SecretValues] = expr.Value(asHelmGetsThem, secretValuesOf(release))
		}
		return given
	}
	settings := *release.Block()
	settings.Meta = tf.Meta{}
	name := release.Resource.Name
	g.before = &tf.Resource{Name: name, Block: &BeforeRelease{Release: g.name(), Inputs: inputs(), Settings: settings}}
	g.after = &tf.Resource{Name: name, Block: &AfterRelease{Release: g.name(), Inputs: inputs(release.Resource.Settled())}}
	e.guarded = append(e.guarded, g)

	block := &GuardedRelease{
		HelmRelease: *release.Block(),
		Revision:    g.before.Attribute("revision").Value(), Installed: g.before.Attribute("installed").Value(),
	}
	// Both count only for an install, and a change would upgrade a release that state has from an earlier version.
	block.Lifecycle = &tf.Lifecycle{IgnoreChanges: []string{"create_namespace", "upgrade_install"}}
	block.CreateNamespace = false
	for _, name := range release.SecretNames {
		value := expr.Ref(escapedForHelm, secretValuesOf(release), expr.Quote(expr.Literal(name)))
		block.SecretValues = append(block.SecretValues, ReleaseValue{Name: expr.Literal(name), Type: "string", Value: value})
	}
	return &engine.Guards{Before: g.before, After: g.after, Block: block}
}

const (
	// asHelmGetsThem is for comparing secret values, since Terraform normalizes text.
	asHelmGetsThem = "{for name, value in %s : name => base64encode(base64decode(value))}"
	// escapedForHelm spells a value as --set-string takes it.
	escapedForHelm = `replace(base64decode(%s[%s]), "/[\\\\,{]/", "\\$0")`
	// helmTimeout is the helm provider's default, in seconds.
	helmTimeout = 300
)

// notSettings are the arguments of an override that are not the helm provider's, or that may not be hashed.
var notSettings = []string{"depends_on", "lifecycle", "provider", "provisioner", "connection", "set_wo"}

// finish gives the guards what is settled last: their release's place in the order, and its overrides.
func (g guarded) finish(provider string) {
	*g.before.Block.Common() = tf.Meta{Provider: provider, DependsOn: g.Block().DependsOn}
	*g.after.Block.Common() = tf.Meta{Provider: provider}
	if g.Resource.Override != nil {
		settings := maps.Clone(g.Resource.Override)
		maps.DeleteFunc(settings, func(name string, _ any) bool { return slices.Contains(notSettings, name) })
		g.before.Override = map[string]any{"settings": settings}
	}
}

func describeRelease(release *engine.Release) *wire.Release {
	block := release.Block()
	return &wire.Release{
		Position: release.Position.String(), TakesOver: release.TakesOver, LeaveFields: release.LeaveFields,
		Digest: literalDigest(slices.Concat([]string{block.Repository, block.Chart, block.Version}, block.Values)),
		Adopt:  block.TakeOwnership, CreateNamespace: block.CreateNamespace, Wait: block.Wait, Atomic: block.Atomic,
		Timeout: wire.Timeout(cmp.Or(block.Timeout, helmTimeout)), HidesValues: block.HideValues > 0,
	}
}

// literalDigest leaves out tokens, whose spelling differs from one synthesis to the next.
func literalDigest(texts []string) string {
	literal := slices.DeleteFunc(expr.Split(strings.Join(texts, "\n")), func(s expr.Segment) bool { return s.Expression })
	encoded, _ := json.Marshal(literal) // strings only
	return wire.Digest(encoded)[:24]
}
