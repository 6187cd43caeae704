package secret

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/value"
)

// entries are a Secret's keys, from all its sources.
type entries struct {
	*kit.Builder
	base64 map[string]any
	// fields says where each key came from.
	fields map[string]string
	// contents holds each value, or nil if synthesis cannot see it.
	contents map[string][]byte
	// variable is the address of the map variable, if there is one.
	variable expr.Expr
	supplied apply.Supplied
	// namespaces share the generated values.
	namespaces []string
	secretType string
	bytes      int
	binaryKeys []string
}

func gather(b *kit.Builder, config Config) *entries {
	e := &entries{
		Builder: b, base64: map[string]any{}, fields: map[string]string{}, contents: map[string][]byte{},
		supplied: apply.Supplied{}, namespaces: config.Namespaces,
	}
	for _, key := range slices.Sorted(maps.Keys(config.Data)) {
		e.addValue("data."+key, key, config.Data[key])
	}
	for i, pair := range config.Pairs {
		e.addValue(fmt.Sprintf("pairs.%d", i), pair.Key, pair.Value)
	}
	if config.Folder != "" {
		e.addFolder(config.Folder)
	}
	if config.EnvFile != "" {
		e.addEnvFile(config.EnvFile)
	}
	if config.SOPSFile != "" {
		e.addSOPSFile(config.SOPSFile)
	}
	if config.MapVariable != "" {
		var err error
		variable := tf.Variable{Type: "map(string)", Sensitive: true, NeedsValue: !config.AllowEmpty}
		e.variable, err = b.AddVariable(config.MapVariable, variable)
		b.Problems.Add("mapVariable", err)
	}
	if config.AllowEmpty && config.MapVariable == "" {
		b.Problems.Field("allowEmpty", "is for mapVariable; for one value, write {variable: NAME, allowEmpty: true}")
	}
	e.addTyped(config)
	e.checkType()
	if len(e.base64) == 0 && e.variable == "" && b.Problems == nil {
		b.Problems.Field("", "has no keys; set data, pairs, folder, envFile, sopsFile, mapVariable or a typed form")
	}
	if e.bytes > kube.MaxDataBytes {
		b.Problems.Field("", "its values hold %d bytes; Kubernetes takes at most 1 MiB", e.bytes)
	}
	return e
}

func (e *entries) addValue(field, key string, v value.Value) {
	if secretvalue.IsSupplied(v) {
		e.addSource(field, key, secretvalue.Supply(e.Builder, field, v))
		return
	}
	e.add(field, key, secretvalue.Resolve(e.Builder, field, v))
}

func (e *entries) add(field, key string, resolved secretvalue.Resolved) {
	e.Problems.Add(field, kube.CheckDataKey(key))
	if earlier, taken := e.fields[key]; taken {
		e.Problems.Field(field, "the key %s is already set by %s", key, earlier)
	}
	if !utf8.Valid(resolved.Content) {
		e.binaryKeys = append(e.binaryKeys, key)
	}
	e.contents[key] = resolved.Content
	e.base64[key] = resolved.Base64
	e.fields[key] = field
	e.bytes += len(resolved.Content)
}

func (e *entries) addFolder(folder string) {
	found, err := e.ReadDir(folder)
	e.Problems.Add("folder", err)
	before := len(e.base64)
	for _, entry := range found {
		name := path.Join(folder, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if info, err := e.Stat(name); err == nil && info.IsDir() {
			e.Problems.Field("folder",
				"%s is a folder, and a Secret's keys cannot nest; move it out, or name its files under data", name)
			continue
		}
		e.addValue("folder", entry.Name(), value.File(name))
	}
	if err == nil && len(e.base64) == before {
		e.Problems.Field("folder", "%s holds no files", folder)
	}
}

func (e *entries) addEnvFile(name string) {
	text, err := e.ReadText(name)
	var assignments []assignment
	if err == nil {
		assignments, err = parseEnv(name, text)
	}
	e.Problems.Add("envFile", err)
	if err == nil && assignments == nil {
		e.Problems.Field("envFile", "%s sets no keys", name)
	}
	for _, a := range assignments {
		e.addValue("envFile", a.key, value.Text(expr.Literal(a.value)))
	}
}

func (e *entries) secret(id kube.ID) apply.Object {
	object := apply.Secret(id, e.base64)
	object.Supplied = e.supplied
	if e.variable != "" {
		object.MoreData = expr.New("{for key, value in %s : key => base64encode(value)}", e.variable)
	}
	return object
}

// checkType leaves the keys of a map variable to the server.
func (e *entries) checkType() {
	for _, fault := range kube.CheckSecretType(e.secretType, e.contents) {
		if fault.Path != nil {
			e.Problems.Field(e.fields[fault.Path[0]], "%s; or use registries", fault.Message)
		} else if e.variable == "" {
			e.Problems.Field("type", "%s", fault.Message)
		}
	}
}
