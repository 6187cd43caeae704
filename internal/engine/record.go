package engine

import (
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// The record is a Secret in which one apply leaves facts for the next plan, since Terraform lets no
// expression read a resource's earlier state. One resource owns it and, being refreshed, reads it; others
// write their own keys. A first plan therefore needs no cluster.

var recordKind = kube.GroupKind{Group: "fluxstack", Kind: "Record"}

func (p *placement) readRecord() *tf.Resource {
	if p.record == nil {
		p.record = p.add(recordKind.Named("", "read").Label(p.Cluster), &tf.Secret{
			Meta:     tf.Meta{Lifecycle: &tf.Lifecycle{IgnoreChanges: []string{"metadata"}}},
			Metadata: tf.Metadata{GenerateName: "fluxstack-record-", Namespace: p.RecordNamespace},
		})
	}
	return p.record
}

func (p *placement) writeRecord(topic, data string, after ...*tf.Resource) *tf.Resource {
	record := p.readRecord()
	return p.add(recordKind.Named("", topic).Label(p.Cluster), &tf.SecretData{
		Metadata:     tf.SecretName{Name: record.Ref("metadata[0].name"), Namespace: record.Ref("metadata[0].namespace")},
		Data:         data,
		FieldManager: fieldManager + "-" + topic,
		Force:        true,
	}, append([]*tf.Resource{record}, after...)...)
}

// afterRecordNamespace orders the record, and the releases beside it, after a Namespace that the stack declares for them.
func (p *placement) afterRecordNamespace(objects []*Object) {
	i := slices.IndexFunc(objects, func(o *Object) bool { return o.ID == kube.Namespace.Named("", p.RecordNamespace) })
	if i < 0 || p.RecordNamespace == kube.DefaultNamespace {
		return
	}
	namespace := objects[i]
	if route := namespace.route(); route != viaKubectl && route != viaNative {
		p.refuse(namespace, "is the cluster's recordNamespace, which Helm needs before it can apply anything; put it in a set of engine native or kubectl")
	}
	for _, r := range p.document.Resources {
		if release, isRelease := r.Block.(*tf.HelmRelease); r == p.record || isRelease && release.Namespace == p.RecordNamespace {
			r.After = append(r.After, namespace.Resource)
		}
	}
}
