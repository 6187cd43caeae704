package registry

import (
	"maps"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// revision is the one on record for these values, or else a random one: the time would repeat within a second,
// and a hash would show in plans. A change of sensitivity alone would be planned as an update, so it never has any.
const revision = `nonsensitive(sensitive(tonumber(try(%s.data[%s], parseint("1${substr(uuid(), 24, 12)}", 16)))))`

// writeOnlySecret gives a Secret a new revision whenever its values are not the ones last written.
//
// A hash alone would not do: the provider saves the revision even when the write fails, and would never
// try again. So the record, which is written only after success, says which values are in the cluster.
func (s *Shared) writeOnlySecret(o *engine.Object) *tf.Resource {
	switch {
	case o.Keep:
		s.Out.Refuse(o, "a Secret with values can be kept only if it is also adopted; add adopt: true to its rule")
	case hasOwnWait(o):
		s.Out.Refuse(o, "a Secret has no status to wait for")
	case len(o.Body.Maps("metadata", "ownerReferences"))+len(o.Body.Strings("metadata", "finalizers")) > 0:
		s.Out.Refuse(o, "a Secret with values can have owners or finalizers only if it is adopted; add a rule with adopt: true")
	}
	label := o.Label(s.Name)
	values := s.Out.AddSecretValues(label, o.Object, false)
	digest := expr.New("sha256(jsonencode([%s, %s]))", expr.Quote(label), values)
	block := &tf.Secret{
		Metadata: tf.Metadata{
			Name: o.Name, Namespace: o.Namespace,
			Labels: o.Body.StringMap("metadata", "labels"), Annotations: o.Body.StringMap("metadata", "annotations"),
		},
		SecretType:     o.Body.String("type"),
		Immutable:      o.Body["immutable"] == true,
		Base64:         values.Value(),
		Base64Revision: expr.Value(revision, expr.Expr(s.ReadRecord().Address()), digest),
	}
	r := s.Out.Add(label, block, s.ReadRecord())
	if block.Immutable {
		trigger := s.Out.Add(label, &tf.Trigger{TriggersReplace: map[string]string{"values": digest.Text()}})
		block.Lifecycle = &tf.Lifecycle{ReplaceTriggeredBy: []string{trigger.Address()}}
		r.After = append(r.After, trigger)
	}
	s.revisions[label] = expr.New("(%s) = %s", digest, r.Attribute("binary_data_wo_revision"))
	s.secrets = append(s.secrets, r)
	return r
}

// recordSecrets is called after each engine, and one resource records the Secrets of them all.
func (s *Shared) recordSecrets() {
	if s.secrets == nil {
		return
	}
	var entries []expr.Expr
	for _, label := range slices.Sorted(maps.Keys(s.revisions)) {
		entries = append(entries, s.revisions[label])
	}
	if s.recorder == nil {
		s.recorder = s.WriteRecord("secrets", "")
	}
	s.recorder.Block.(*SecretData).Data = expr.Value("{%s}", expr.Join(entries))
	s.recorder.After = append([]*tf.Resource{s.record}, s.secrets...)
}
