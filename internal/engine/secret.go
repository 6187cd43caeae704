package engine

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/internal/expr"
	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/tf"
)

// SecretValues declares a local value with a Secret's values in base64, and returns its address.
// Those known now go to a file of their own, so that cdk.tf.json, and the copy of it in a saved plan, hold none.
func SecretValues(document *tf.Document, label string, o *Object) string {
	secret := o.Body
	encoded := secret.StringMap("data")
	for key, text := range secret.StringMap("stringData") {
		encoded[key] = Base64(text)
	}
	known := map[string]any{}
	var parts, deferred []string
	for _, key := range slices.Sorted(maps.Keys(encoded)) {
		if value := encoded[key]; expr.Deferred(value) || expr.Deferred(key) {
			deferred = append(deferred, fmt.Sprintf("(%s) = %s", expr.Quote(key), expr.Quote(value)))
		} else {
			known[key] = strings.ReplaceAll(value, "\n", "")
		}
	}
	if len(known) > 0 {
		parts = append(parts, "jsondecode("+document.AddSecretFile(label+".json", []byte(expr.JSON(known)))+")")
	}
	if deferred != nil {
		parts = append(parts, "{"+strings.Join(deferred, ", ")+"}")
	}
	values := "merge(" + strings.Join(parts, ", ") + ")"
	if o.MoreData != "" {
		// Unlike merge, a for expression fails on a key that comes twice.
		values = fmt.Sprintf("{for pair in flatten([for part in [%s, %s] : [for key, value in part : {key = key, value = value}]]) : pair.key => pair.value}", values, o.MoreData)
	}
	document.Locals[label] = expr.Value("sensitive(%s)", values)
	document.SecretLocals[label] = o.Engine == Native
	return "local." + label
}

// Base64 encodes text now, or has Terraform do it if part of the text is deferred.
func Base64(text string) string {
	if expr.Deferred(text) {
		return expr.Ref("base64encode(%s)", expr.Quote(text))
	}
	return base64.StdEncoding.EncodeToString([]byte(expr.Plain(text)))
}

// revision is the one on record for these values, or else a random one: the time would repeat within a second,
// and a hash would show in plans. A change of sensitivity alone would be planned as an update, so it never has any.
const revision = `nonsensitive(sensitive(tonumber(try(%s.data[%s], parseint("1${substr(uuid(), 24, 12)}", 16)))))`

// SecretRevision returns text that changes with the values of a Secret from NewSecret, and tells nothing of them.
func SecretRevision(cluster string, id kube.ID) string {
	return (&tf.Resource{Name: id.Label(cluster), Block: &tf.Secret{}}).Ref("binary_data_wo_revision")
}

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
	values := SecretValues(p.document, label, o)
	digest := fmt.Sprintf("sha256(jsonencode([%q, %s]))", label, values)
	block := &tf.Secret{
		Metadata: tf.Metadata{
			Name: o.Name, Namespace: o.Namespace,
			Labels: o.Body.StringMap("metadata", "labels"), Annotations: o.Body.StringMap("metadata", "annotations"),
		},
		SecretType:     o.Body.String("type"),
		Immutable:      o.Body["immutable"] == true,
		Base64:         expr.Value("%s", values),
		Base64Revision: expr.Value(revision, p.readRecord().Address(), digest),
	}
	r := p.add(label, block, p.readRecord())
	if block.Immutable {
		trigger := p.add(label, &tf.Trigger{TriggersReplace: map[string]string{"values": expr.Ref("%s", digest)}})
		block.Lifecycle, r.After = &tf.Lifecycle{ReplaceTriggeredBy: []string{trigger.Address()}}, append(r.After, trigger)
	}
	p.revisions[label] = fmt.Sprintf("(%s) = %s.binary_data_wo_revision", digest, r.Address())
	p.secrets = append(p.secrets, r)
	return r
}

func (p *placement) recordSecrets() {
	if p.secrets == nil {
		return
	}
	var entries []string
	for _, label := range slices.Sorted(maps.Keys(p.revisions)) {
		entries = append(entries, p.revisions[label])
	}
	p.writeRecord("secrets", expr.Value("{%s}", strings.Join(entries, ", ")), p.secrets...)
}

// NewSecret returns a Secret with values in base64. It is written write-only even if they are all empty.
func NewSecret(id kube.ID, data map[string]any) *Object {
	body := kube.Map{"apiVersion": "v1", "kind": id.Kind, "metadata": map[string]any{"name": id.Name, "namespace": id.Namespace}, "data": data}
	return &Object{Object: kube.Object{ID: id, Body: body}, Options: &Options{}, writeOnly: true}
}
