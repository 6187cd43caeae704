package secret

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/safeurl"
	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

const rancherField = "rancherWithValuesInState"

func throughRancher(b *kit.Builder, config Config, id kube.ID, e *entries) {
	rancher := config.RancherWithValuesInState
	b.Problems.ExactlyOne(rancherField, map[string]bool{
		"projectID": rancher.ProjectID != "", "clusterID": rancher.ClusterID != "",
	})
	if config.Immutable {
		b.Problems.Field("immutable", "is not offered through Rancher")
	}
	if config.Namespaces != nil {
		b.Problems.Field("namespaces", "is not offered through Rancher; a project's secret is in all of its namespaces")
	}
	for _, key := range slices.Sorted(maps.Keys(e.base64)) {
		if source, isSupplied := e.supplied[e.base64[key].(string)]; isSupplied {
			b.Problems.Field(e.fields[key], "%s needs engine native, and is not offered through Rancher", source.Setting())
		}
	}
	// A token's text differs between runs, so the construct's path stands in for it in the address.
	place := rancher.ProjectID + rancher.ClusterID
	if expr.Deferred(place) {
		place = b.TreePath
	}
	label := kube.GroupKind{Group: place, Kind: id.Kind}.Named(config.Namespace, id.Name).Label("rancher")
	secret := rancherSecret{Builder: b, config: config, id: id, entries: e, label: label}
	secret.values = b.AddSecretValues(label, e.secret(id), false)
	secret.meta = rancherProvider(b, rancher)
	var r *tf.Resource
	if rancher.ProjectID != "" {
		r = secret.addToProject(rancher.ProjectID)
	} else {
		r = secret.addToCluster(rancher.ClusterID)
	}
	if config.Cluster != nil && (config.Namespace != "" || rancher.ClusterID != "") {
		b.AddObject(apply.Object{Object: kube.Object{ID: id}, Resource: r})
	}
}

// rancherSecret is what both of Rancher's resources are made from.
type rancherSecret struct {
	*kit.Builder
	config  Config
	id      kube.ID
	entries *entries
	label   string
	values  expr.Expr
	meta    tf.Meta
}

func (s rancherSecret) addToProject(project string) *tf.Resource {
	if secretType := s.entries.secretType; secretType != "" && secretType != "Opaque" {
		s.Problems.Field(rancherField, "a project's secret is always Opaque; use clusterID for the type %s", secretType)
	}
	return s.AddResource(s.label, &tf.RancherSecret{
		Meta: s.meta, Name: s.id.Name, Project: project, Namespace: s.config.Namespace, Data: s.values.Value(),
		Description: s.config.Description, Labels: s.config.Labels, Annotations: s.config.Annotations,
	})
}

func (s rancherSecret) addToCluster(cluster string) *tf.Resource {
	if binary := strings.Join(s.entries.binaryKeys, ", "); binary != "" {
		s.Problems.Field(rancherField, "rancher2_secret_v2 takes only text, and %s is binary; use projectID", binary)
	}
	// The provider plans a new type as an update, which Kubernetes refuses.
	trigger := &tf.Trigger{TriggersReplace: map[string]string{"type": cmp.Or(s.entries.secretType, "Opaque")}}
	newType := s.AddResource(s.label, trigger)
	s.meta.Lifecycle = &tf.Lifecycle{ReplaceTriggeredBy: []string{newType.Address()}}
	return s.AddResource(s.label, &tf.RancherSecretV2{
		Meta: s.meta, Name: s.id.Name, Cluster: cluster, Namespace: s.id.Namespace, SecretType: s.entries.secretType,
		Data:   expr.Value("{for key, value in %s : key => base64decode(value)}", s.values),
		Labels: s.config.Labels, Annotations: describedAnnotations(s.Builder, s.config),
	}, newType)
}

func rancherProvider(b *kit.Builder, rancher *Rancher) tf.Meta {
	if rancher.APIURL == "" {
		if !rancher.Token.IsZero() || !rancher.CA.IsZero() {
			b.Problems.Field(rancherField+".apiURL", "is required with a token or a ca")
		}
		return tf.Meta{}
	}
	if safeurl.HoldsCredentials(rancher.APIURL) {
		b.Problems.Field(rancherField+".apiURL", "holds credentials, which would land in state; give them as token")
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
