// Package registry holds what the engines share that use providers from the public registry: the record, Secrets with
// values, and objects that only a Helm release can apply.
package registry

import (
	"maps"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// FieldManager differs from kubectl's own, so that kubectl diff does not offer to remove our annotation.
const FieldManager = "fluxstack"

// Shared serves all the registry engines of one cluster. They embed it, and so need only Place and Addresses.
type Shared struct {
	*engine.Cluster
	Out *engine.Output

	// namespace is RecordNamespace, if the stack declares it.
	namespace *engine.Object
	record    *tf.Resource
	// secrets lists the Secrets with values, and recorder notes their revisions in the record.
	secrets  []*tf.Resource
	recorder *tf.Resource
	// revisions holds each Secret's entry in the record, by the Secret's label.
	revisions map[string]expr.Expr
}

// New returns what a cluster's registry engines share.
func New(cluster *engine.Cluster, out *engine.Output) *Shared {
	s := &Shared{Cluster: cluster, Out: out, revisions: map[string]expr.Expr{}}
	for _, o := range cluster.Objects {
		if o.GroupKind == kube.Namespace && o.Name == cluster.RecordNamespace && o.Name != kube.DefaultNamespace {
			s.namespace = o
		}
	}
	return s
}

// PlaceEach places the objects that every registry engine treats alike, and leaves each of the others to own.
func (s *Shared) PlaceEach(objects []*engine.Object, own func(*engine.Object) engine.Placed) map[*engine.Object]engine.Placed {
	placed := make(map[*engine.Object]engine.Placed, len(objects))
	for _, o := range objects {
		s.refuseNativeOnly(o)
		switch {
		case o.HoldsValues() && !o.Adopt:
			placed[o] = engine.Placed{Resource: s.writeOnlySecret(o), Unadoptable: true}
		case o.HoldsValues(), o.DeletesItself():
			// Helm keeps a Secret's values out of state, and does not miss a Job that is gone.
			placed[o] = s.OwnRelease(o)
		default:
			placed[o] = own(o)
		}
	}
	s.recordSecrets()
	return placed
}

func (s *Shared) refuseNativeOnly(o *engine.Object) {
	if o.Replace {
		s.Out.Refuse(o, "Replace needs engine native")
	}
	if sources := o.Sources(); len(sources) > 0 {
		key := slices.Min(slices.Collect(maps.Keys(sources)))
		s.Out.Refuse(o, "the value of %s comes from %s, which needs engine native", key, sources[key].Setting())
	}
	if o.IfMissing {
		s.Out.Refuse(o, "IfMissing needs engine native")
	}
	if o.Prompt != "" && o.Annotation(o.Prompt) == "" {
		s.Out.Refuse(o, "Prompt needs engine native; on engine %s, also give the annotation %s a value", o.Engine, o.Prompt)
	}
	for _, field := range o.Wait.Fields {
		if field.SameAs != "" && o.RegistryWait == nil {
			s.Out.Refuse(o, "a wait for %s with SameAs needs engine native, or a RegistryWait", field.Path)
		}
	}
}

// Guard leaves a release as it is declared.
func (s *Shared) Guard(release *engine.Release) *engine.Guards {
	if release.SecretValues != "" || len(release.LeaveFields) > 0 {
		s.Out.Problems.At(release.Position, "the release %s: SecretValues and LeaveFields need engine native",
			release.ID().Name)
	}
	return nil
}

// Finish has nothing to do, since depends_on carries the whole order.
func (*Shared) Finish(*engine.Order) {}

// Addresses lists the resources that PlaceEach and OwnRelease may have given an object.
func (s *Shared) Addresses(o *engine.Object) (addresses []string) {
	if o.GroupKind == kube.Secret {
		addresses = append(addresses, s.Address(&tf.Secret{}, o))
	}
	if MayHaveOwnRelease(o) {
		addresses = append(addresses, s.Address(&tf.HelmRelease{}, o))
	}
	return addresses
}

// Address is that of the resource of a block's type which applies an object.
func (s *Shared) Address(block tf.Block, o *engine.Object) string {
	return block.Type() + "." + o.Label(s.Name)
}

// Hides reports whether text may hold what a plan should not print. Nothing is known of a token.
func (s *Shared) Hides(text string) bool {
	if !expr.Deferred(text) {
		return false
	}
	isSensitive := func(segment expr.Segment) bool {
		return segment.Expression && s.SensitiveVariables != nil && s.SensitiveVariables.MatchString(segment.Text)
	}
	return expr.Tokens(text) != nil || slices.ContainsFunc(expr.Split(text), isSensitive)
}

// FilledByOthers lists the fields that installs leave blank for a controller, so that it is not taken for drift.
func FilledByOthers(o *engine.Object) []string {
	if o.GroupKind == kube.Secret {
		return []string{"data"}
	}
	return o.StandInBundles()
}
