package engine

import (
	"maps"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// revision is the one on record for these values, or else a random one: the time would repeat within a second,
// and a hash would show in plans. A change of sensitivity alone would be planned as an update, so it never has any.
const revision = `nonsensitive(sensitive(tonumber(try(%s.data[%s], parseint("1${substr(uuid(), 24, 12)}", 16)))))`

// writeOnlySecret gives a Secret a new revision whenever its values are not the ones last written.
//
// A hash alone would not do: the provider saves the revision even when the write fails, and would never
// try again. So the record, which is written only after success, says which values are in the cluster.
func (p *placement) writeOnlySecret(o *Object) *tf.Resource {
	switch {
	case o.Keep:
		p.refuse(o, "a Secret with values can be kept only if it is also adopted; add adopt: true to its rule")
	case o.hasOwnWait():
		p.refuse(o, "a Secret has no status to wait for")
	case len(o.Body.Maps("metadata", "ownerReferences"))+len(o.Body.Strings("metadata", "finalizers")) > 0:
		p.refuse(o, "a Secret with values can have owners or finalizers only if it is adopted; add a rule with adopt: true")
	}
	label := o.Label(p.Cluster)
	values := p.document.AddSecretValues(label, o.Object, false)
	digest := expr.New("sha256(jsonencode([%s, %s]))", expr.Quote(label), values)
	block := &tf.Secret{
		Metadata: tf.Metadata{
			Name: o.Name, Namespace: o.Namespace,
			Labels: o.Body.StringMap("metadata", "labels"), Annotations: o.Body.StringMap("metadata", "annotations"),
		},
		SecretType:     o.Body.String("type"),
		Immutable:      o.Body["immutable"] == true,
		Base64:         values.Value(),
		Base64Revision: expr.Value(revision, expr.Expr(p.readRecord().Address()), digest),
	}
	r := p.add(label, block, p.readRecord())
	if block.Immutable {
		trigger := p.add(label, &tf.Trigger{TriggersReplace: map[string]string{"values": digest.Text()}})
		block.Lifecycle, r.After = &tf.Lifecycle{ReplaceTriggeredBy: []string{trigger.Address()}}, append(r.After, trigger)
	}
	p.revisions[label] = expr.New("(%s) = %s", digest, r.Attribute("binary_data_wo_revision"))
	p.secrets = append(p.secrets, r)
	return r
}

func (p *placement) recordSecrets() {
	if p.secrets == nil {
		return
	}
	var entries []expr.Expr
	for _, label := range slices.Sorted(maps.Keys(p.revisions)) {
		entries = append(entries, p.revisions[label])
	}
	p.writeRecord("secrets", expr.Value("{%s}", expr.Join(entries)), p.secrets...)
}
