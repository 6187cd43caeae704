package helmrelease

import (
	"maps"
	"regexp"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/helmchart"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/value"
)

var kindOrObject = regexp.MustCompile(`^[A-Z]\w*(/[^/ ]+)?$`)

// checkNativeSettings checks the settings that take fluxstack's own provider.
func checkNativeSettings(b *kit.Builder, config Config) {
	for _, key := range slices.Sorted(maps.Keys(config.LeaveFields)) {
		if !kindOrObject.MatchString(key) {
			b.Problems.Field("leaveFields."+key, "is neither a kind nor a kind and a name, such as Deployment/web")
		}
	}
	if config.Adopt && config.Atomic {
		b.Problems.Field("atomic",
			"does not go with adopt: if the apply failed, Helm would delete the objects that it had just taken")
	}
	for _, field := range helmchart.Variables("values", config.Values) {
		b.Problems.Field(field,
			"takes no variable; move it to secretValues or, if the chart wants this very map, to a values file")
	}
	if b.Cluster.Engine == apply.Kubectl {
		b.Refuse("needs engine native; this cluster's is kubectl", map[string]bool{
			"adopt": config.Adopt, "leaveFields": config.LeaveFields != nil, "secretValues": config.SecretValues != nil,
		})
	}
}

// addSecretValues passes the values as those of a Secret are: by a private file, or an ephemeral variable.
func addSecretValues(b *kit.Builder, label string, values map[string]value.Value) expr.Expr {
	if len(values) == 0 {
		return ""
	}
	data := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !secretvalue.IsSupplied(values[name]) {
			data[name] = secretvalue.Resolve(b, "secretValues."+name, values[name]).Base64
		}
	}
	return b.AddSecretValues(label, apply.Secret(kube.ID{}, data), true)
}
