package helmrelease

import (
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/internal/secretvalue"
)

var kindOrObject = regexp.MustCompile(`^[A-Z]\w*(/[^/ ]+)?$`)

// checkNativeSettings checks the settings that take fluxstack's own provider.
func checkNativeSettings(b *cdk.Builder, config Config) {
	for _, key := range slices.Sorted(maps.Keys(config.LeaveFields)) {
		if !kindOrObject.MatchString(key) {
			b.Problems.Field("leaveFields."+key, "is neither a kind nor a kind and a name, such as Deployment/web")
		}
	}
	if config.Adopt && config.Atomic {
		b.Problems.Field("atomic", "does not go with adopt: if the apply failed, Helm would delete the objects that it had just taken")
	}
	refuseVariables(b, "values", config.Values)
	if b.Cluster.Engine != engine.Kubectl {
		return
	}
	given := map[string]bool{"adopt": config.Adopt, "leaveFields": config.LeaveFields != nil, "secretValues": config.SecretValues != nil}
	for _, field := range slices.Sorted(maps.Keys(given)) {
		if given[field] {
			b.Problems.Field(field, "needs engine native; this cluster's is kubectl")
		}
	}
}

// refuseVariables finds a variable that is written as under secretValues. The chart would get that very map.
func refuseVariables(b *cdk.Builder, field string, data any) {
	switch v := data.(type) {
	case map[string]any:
		if _, namesVariable := v["variable"].(string); namesVariable && len(v) == 1 && field != "values" {
			b.Problems.Field(field, "takes no variable; move it to secretValues or, if the chart wants this very map, to a values file")
		}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			refuseVariables(b, field+"."+key, v[key])
		}
	case []any:
		for i, item := range v {
			refuseVariables(b, field+"."+strconv.Itoa(i), item)
		}
	}
}

// addSecretValues passes the values as those of a Secret are: by a private file, or an ephemeral variable.
func addSecretValues(b *cdk.Builder, label string, values map[string]value.Value) {
	if len(values) == 0 {
		return
	}
	data := map[string]any{}
	b.Release.SecretNames = slices.Sorted(maps.Keys(values))
	for _, name := range b.Release.SecretNames {
		field := "secretValues." + name
		if wire.ValuePath(name) == nil {
			b.Problems.Field(field, `is not a path of keys, such as auth.apiKey; write a dot in a key as \. and use no list`)
		}
		data[name] = secretvalue.Resolve(b, field, values[name]).Base64
	}
	holder := &engine.Object{Object: kube.Object{Body: kube.Map{"data": data}}, Engine: engine.Native}
	b.Release.SecretValues = engine.SecretValues(b.Document, label, holder)
}
