package secret

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/value"
)

// addSource adds a key whose value the provider finds as it runs.
func (e *entries) addSource(field, key string, source apply.Source) {
	if source.Generated != nil {
		source.Generated.Namespaces = e.namespaces
	}
	e.add(field, key, secretvalue.Resolved{Base64: e.supplied.Add(source)})
}

// resolveOrEnv is for a key or a certificate, which cannot be generated.
func (e *entries) resolveOrEnv(field string, v value.Value, resolve resolver) secretvalue.Resolved {
	if !secretvalue.IsSupplied(v) {
		return resolve(e.Builder, field, v)
	}
	return secretvalue.Resolved{Base64: e.supplied.Add(apply.Source{Env: secretvalue.Env(e.Builder, field, v)})}
}

type resolver func(*kit.Builder, string, value.Value) secretvalue.Resolved

func (e *entries) addSOPSFile(name string) {
	secretvalue.NeedsNative(e.Builder, "sopsFile")
	found, err := secretvalue.SOPSFile(e.Builder, name)
	e.Problems.Add("sopsFile", err)
	for _, entry := range found {
		if entry.Encrypted != nil {
			e.addSource("sopsFile", entry.Key, apply.Source{Encrypted: entry.Encrypted})
		} else {
			e.addValue("sopsFile", entry.Key, value.Text(entry.Text))
		}
	}
}

func (l Login) isSupplied() bool {
	return secretvalue.IsSupplied(l.Username) || secretvalue.IsSupplied(l.Password)
}

// addSuppliedRegistries leaves it to the provider to join the logins, since only it knows some of their parts.
func (e *entries) addSuppliedRegistries(registries map[string]Login) {
	var logins []apply.Login
	for _, host := range slices.Sorted(maps.Keys(registries)) {
		if expr.Deferred(host) {
			e.Problems.Field("registries", "with env, each host must be known at synthesis")
		}
		logins = append(logins, apply.Login{
			Host:     host,
			Username: e.loginPart("registries."+host+".username", registries[host].Username),
			Password: e.loginPart("registries."+host+".password", registries[host].Password),
		})
	}
	e.addSource("registries", corev1.DockerConfigJsonKey, apply.Source{Logins: logins})
}

func (e *entries) loginPart(field string, v value.Value) apply.LoginPart {
	if secretvalue.IsSupplied(v) {
		return apply.LoginPart{Env: secretvalue.Env(e.Builder, field, v)}
	}
	return apply.LoginPart{Text: secretvalue.Line(e.Builder, field, e.required(field, v))}
}
