package secretvalue

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/value"
)

// IsSupplied reports whether the provider finds a value as it runs. Resolve refuses such a value: use Supply,
// Env or PassOn.
func IsSupplied(v value.Value) bool { return v.Env != "" || v.Generate != nil }

// Supply checks a value for which IsSupplied holds, and returns its source, for an object's Supplied.
func Supply(b *kit.Builder, field string, v value.Value) apply.Source {
	if v.Generate == nil {
		return apply.Source{Env: Env(b, field, v)}
	}
	checkForm(b, field, v)
	NeedsNative(b, field+".generate")
	length := cmp.Or(v.Generate.Length, defaultLength)
	if length < minLength || length > maxLength {
		b.Problems.Field(field+".generate.length", "is %d; it must be from %d to %d", length, minLength, maxLength)
	}
	return apply.Source{Generated: &apply.Generated{Length: length, Rotation: v.Generate.Rotation}}
}

const minLength, defaultLength, maxLength = 8, 32, 4096

var envName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Env is Supply for a value that random text cannot stand for, such as a certificate or the password of another system.
func Env(b *kit.Builder, field string, v value.Value) *apply.Env {
	checkForm(b, field, v)
	if v.Generate != nil {
		b.Problems.Field(field+".generate", "%s", onlyForPasswords)
		return &apply.Env{}
	}
	NeedsNative(b, field+".env")
	// It is not repeated, as it may be the value itself.
	if !envName.MatchString(v.Env) {
		b.Problems.Field(field+".env", "must be the name of an environment variable, such as CI_TOKEN, with no $")
	}
	return &apply.Env{Name: v.Env, AllowEmpty: v.AllowEmpty}
}

// EnvAmong calls Env for each of the values for which IsSupplied holds.
func EnvAmong(b *kit.Builder, field string, values map[string]value.Value) map[string]apply.Env {
	found := map[string]apply.Env{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if IsSupplied(values[name]) {
			found[name] = *Env(b, field+"."+name, values[name])
		}
	}
	return found
}

// PassOn checks an env that a construct hands to package secret, so that a fault is told once, under the user's own field.
func PassOn(b *kit.Builder, field string, v value.Value) value.Value {
	before := len(b.Problems)
	Env(b, field, v)
	if len(b.Problems) > before {
		return value.Text(field)
	}
	return v
}

const onlyForPasswords = "is only for a Secret's data, pairs and basicAuth, since only the cluster holds the value"

// NeedsNative refuses a setting in a cluster of another engine.
func NeedsNative(b *kit.Builder, field string) {
	if engine := b.Cluster.Engine; engine != apply.Native && engine != "" {
		b.Problems.Field(field, "needs engine native; this cluster's is %s", engine)
	}
}

func checkForm(b *kit.Builder, field string, v value.Value) {
	b.Problems.AtMostOne(field, map[string]bool{
		"text": v.Text != "", "file": v.File != "", "variable": v.Variable != "",
		"env": v.Env != "", "generate": v.Generate != nil,
	})
	if v.AllowEmpty && v.Variable == "" && v.Env == "" {
		b.Problems.Field(field+".allowEmpty", "is for a variable or env")
	}
}

func refuseSupplied(b *kit.Builder, field string, v value.Value) {
	b.Refuse("is not offered here; write {variable: NAME}, and set TF_VAR_NAME", map[string]bool{field + ".env": v.Env != ""})
	b.Refuse(onlyForPasswords, map[string]bool{field + ".generate": v.Generate != nil})
}
