package registry

import (
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// The record is a Secret in which one apply leaves facts for the next plan, since Terraform lets no
// expression read a resource's earlier state. One resource owns it and, being refreshed, reads it; others
// write their own keys. A first plan therefore needs no cluster.

// RecordKind gives its resources their names.
var RecordKind = kube.GroupKind{Group: "fluxstack", Kind: "Record"}

// ReadRecord returns the resource that owns the record.
func (s *Shared) ReadRecord() *tf.Resource {
	if s.record == nil {
		s.record = s.Out.Add(RecordKind.Named("", "read").Label(s.Name), &tf.Secret{
			Meta:     tf.Meta{Lifecycle: &tf.Lifecycle{IgnoreChanges: []string{"metadata"}}},
			Metadata: tf.Metadata{GenerateName: "fluxstack-record-", Namespace: s.RecordNamespace},
		})
		s.afterRecordNamespace(s.record)
	}
	return s.record
}

// WriteRecord adds a resource that writes a map into the record.
func (s *Shared) WriteRecord(topic string, data expr.Expr, after ...*tf.Resource) *tf.Resource {
	record := s.ReadRecord()
	return s.Out.Add(RecordKind.Named("", topic).Label(s.Name), &SecretData{
		Metadata:     SecretName{Name: record.Ref("metadata[0].name"), Namespace: record.Ref("metadata[0].namespace")},
		Data:         data.Value(),
		FieldManager: FieldManager + "-" + topic,
		Force:        true,
	}, append([]*tf.Resource{record}, after...)...)
}

// afterRecordNamespace orders the record, or a release beside it, after a Namespace that the stack declares for them.
func (s *Shared) afterRecordNamespace(r *tf.Resource) {
	if s.namespace != nil {
		s.Out.Needs[r] = s.namespace
	}
}

// SecretName identifies a Secret that exists.
type SecretName struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

// SecretData is a kubernetes_secret_v1_data: some keys of a Secret that exists.
type SecretData struct {
	tf.Meta
	Metadata     SecretName `json:"metadata"`
	Data         string     `json:"data"`
	FieldManager string     `json:"field_manager"`
	Force        bool       `json:"force"`
}

func (*SecretData) Type() string { return "kubernetes_secret_v1_data" }
