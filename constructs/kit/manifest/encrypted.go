package manifest

import (
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
	"github.com/fluxstack/fluxstack/internal/sops"
)

// openEncrypted puts a stand-in for each value of a Secret that SOPS encrypted. The provider decrypts the file as it
// was written, so nothing that is done to the object can break its MAC. An object in which anything else is encrypted
// stays as it is, for kube.CheckIdentity to refuse unless a filter drops it.
func (o *Object) openEncrypted(b *kit.Builder) {
	if o.Body.Get("sops", "mac") == nil || o.document == nil || o.document.Sealed == nil {
		return
	}
	body, supplied := o.Body.Without("sops"), apply.Supplied{}
	if o.GroupKind == kube.Secret {
		body = o.withStandIns(b, body, "data", supplied)
		body = o.withStandIns(b, body, "stringData", supplied)
	}
	if !jsondata.AnyString(map[string]any(body), func(text string) bool { return sops.TypeOf(text) != "" }) {
		o.Body, o.Supplied = body, supplied
	}
}

func (o *Object) withStandIns(b *kit.Builder, body kube.Map, field string, supplied apply.Supplied) kube.Map {
	values := body.StringMap(field)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		ciphertext := values[key]
		valueType := sops.TypeOf(ciphertext)
		if valueType == "" {
			continue
		}
		if valueType != "str" {
			b.Problems.At(o.Locate(field, key), "%s: %s.%s must be a string; open the file with sops, and quote it",
				o.ID, field, key)
		}
		holdsIt := func(sealed yamldoc.Sealed) bool { return strings.Contains(sealed.Text, ciphertext) }
		if i := slices.IndexFunc(o.document.Sealed, holdsIt); i >= 0 {
			sealed := o.document.Sealed[i]
			value := &apply.Encrypted{File: sealed.File, Text: sealed.Text, Ciphertext: ciphertext, IsBase64: field == "data"}
			body = body.With(supplied.Add(apply.Source{Encrypted: value}), field, key)
		}
	}
	return body
}
