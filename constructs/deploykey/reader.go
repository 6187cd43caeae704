package deploykey

import (
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// readerNotes is all of a chart. Helm can look the Secret up and print just its public key, where a data source
// would copy the private key into state.
const readerNotes = `{{- $secret := lookup "v1" "Secret" .Release.Namespace .Values.name -}}
{{- if ne (dig "metadata" "uid" "" $secret) .Values.uid }}{{ fail "the deploy key's Secret was just replaced; apply again" }}{{ end -}}
{{- index $secret.data "identity.pub" | b64dec | trim -}}
`

// addReader adds the resource that reads the public key from the Secret, and returns the expression for that key.
func addReader(b *kit.Builder, id kube.ID, uid string, secret *tf.Resource) (reader *tf.Resource, key expr.Expr) {
	kind := kube.GroupKind{Group: "fluxstack", Kind: "PublicKey"}
	label := kind.Named(id.Namespace, id.Name).Label(b.Cluster.Name)
	if b.Cluster.Engine == apply.Native {
		reader = b.AddResource(label, &tf.PublicKey{Namespace: id.Namespace, Name: id.Name, UID: uid}, secret)
		return reader, reader.Attribute("public_key")
	}
	chart := b.AddChart("public-key", map[string]string{"templates/NOTES.txt": readerNotes})
	reader = b.AddResource(label, &tf.HelmRelease{
		Name: apply.ReleaseName(id.Name, "public-key"), Namespace: id.Namespace, UpgradeInstall: true, MaxHistory: 2,
		Chart: chart, Version: apply.ChartVersion,
		Values: []string{expr.JSON(map[string]any{"name": id.Name, "uid": uid})},
	}, secret)
	return reader, reader.Attribute("metadata.notes")
}

// isLeavingNative reports whether state may hold the reader of engine native, which Helm's is about to succeed.
func isLeavingNative(b *kit.Builder) bool {
	return b.Cluster.Engine != apply.Native && b.Cluster.Keep[tf.Native]
}
