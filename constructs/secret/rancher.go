package secret

import (
	"cmp"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

const rancherField = "rancherWithValuesInState"

func throughRancher(b *kit.Builder, config Config, id kube.ID, e *entries) {
	rancher := config.RancherWithValuesInState
	b.Problems.ExactlyOne(rancherField, map[string]bool{"projectID": rancher.ProjectID != "", "clusterID": rancher.ClusterID != ""})
	if config.Immutable {
		b.Problems.Field("immutable", "is not offered through Rancher")
	}
	// A token's text differs between runs, so the construct's path stands in for it in the address.
	place := rancher.ProjectID + rancher.ClusterID
	if expr.Deferred(place) {
		place = b.TreePath
	}
	label := kube.GroupKind{Group: place, Kind: id.Kind}.Named(config.Namespace, id.Name).Label("rancher")
	values := b.AddSecretValues(label, e.secret(id), false)
	meta := rancherProvider(b, rancher)

	var block tf.Block
	var after []*tf.Resource
	if rancher.ProjectID != "" {
		if e.secretType != "" && e.secretType != "Opaque" {
			b.Problems.Field(rancherField, "a project's secret is always Opaque; use clusterID for the type %s", e.secretType)
		}
		block = &tf.RancherSecret{
			Meta: meta, Name: id.Name, Project: rancher.ProjectID, Namespace: config.Namespace, Description: config.Description,
			Data: values.Value(), Labels: config.Labels, Annotations: config.Annotations,
		}
	} else {
		if e.binaryKeys != nil {
			b.Problems.Field(rancherField, "rancher2_secret_v2 takes only text, and %s is binary; use projectID", strings.Join(e.binaryKeys, ", "))
		}
		// The provider plans a new type as an update, which Kubernetes refuses.
		newType := b.AddResource(label, &tf.Trigger{TriggersReplace: map[string]string{"type": cmp.Or(e.secretType, "Opaque")}})
		meta.Lifecycle, after = &tf.Lifecycle{ReplaceTriggeredBy: []string{newType.Address()}}, []*tf.Resource{newType}
		block = &tf.RancherSecretV2{
			Meta: meta, Name: id.Name, Cluster: rancher.ClusterID, Namespace: id.Namespace, SecretType: e.secretType,
			Data: expr.Value("{for key, value in %s : key => base64decode(value)}", values), Labels: config.Labels, Annotations: config.describedAnnotations(),
		}
	}
	r := b.AddResource(label, block, after...)
	if config.Cluster != nil && (config.Namespace != "" || rancher.ClusterID != "") {
		b.AddObject(apply.Object{Object: kube.Object{ID: id}, Resource: r})
	}
}

func rancherProvider(b *kit.Builder, rancher *Rancher) tf.Meta {
	if rancher.APIURL == "" {
		if !rancher.Token.IsZero() || !rancher.CA.IsZero() {
			b.Problems.Field(rancherField+".apiURL", "is required with a token or a ca")
		}
		return tf.Meta{}
	}
	alias := "server"
	if !expr.Deferred(rancher.APIURL) {
		alias = "at_" + kube.Slug(strings.TrimPrefix(rancher.APIURL, "https://"), '_')
	}
	return tf.Meta{Provider: b.AddProvider(tf.Provider{Alias: alias, Config: tf.RancherProvider{
		APIURL: rancher.APIURL,
		Token:  secretvalue.Credential(b, rancherField+".token", rancher.Token),
		CA:     secretvalue.PEM(b, rancherField+".ca", rancher.CA).Text,
	}})}
}
