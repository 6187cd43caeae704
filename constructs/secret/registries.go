package secret

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/value"
)

// addRegistries makes one value of all the logins. If any part of it is deferred, Terraform joins the parts.
func (e *entries) addRegistries(registries map[string]Login) {
	if slices.ContainsFunc(slices.Collect(maps.Values(registries)), Login.isSupplied) {
		e.addSuppliedRegistries(registries)
		return
	}
	var auths []string
	for i, host := range slices.Sorted(maps.Keys(registries)) {
		username, password := e.login("registries."+host, registries[host])
		if expr.Deferred(host + username) {
			password = e.setAside(i, password)
		}
		auth := expr.Base64(username + ":" + password)
		login := map[string]any{"username": username, "password": password, "auth": auth}
		auths = append(auths, expr.StrictJSON(host)+":"+expr.StrictJSON(login))
	}
	if len(auths) == 0 {
		e.Problems.Field("registries", "is empty")
	}
	if slices.ContainsFunc(auths, expr.Deferred) {
		for i, auth := range auths {
			auths[i] = e.setAside(i, auth)
		}
	}
	e.addValue("registries", corev1.DockerConfigJsonKey, value.Text(`{"auths":{`+strings.Join(auths, ",")+"}}"))
}

// setAside moves a login's literal text to a private file, since it would stand in cdk.tf.json beside an expression.
func (e *entries) setAside(login int, text string) string {
	if expr.Deferred(text) {
		return text
	}
	name := fmt.Sprintf("%s_%d.txt", e.UniqueName, login)
	content := e.AddSecretFile(name, []byte(expr.Plain(text)))
	return expr.Ref("sensitive(%s)", content)
}
