//go:build cluster

package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/sopstest"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

// withoutEnv takes variables out of Terraform's environment.
func (p *project) withoutEnv(names ...string) {
	isNamed := func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	}
	p.env, p.terraform.Env = slices.DeleteFunc(p.env, isNamed), slices.DeleteFunc(p.terraform.Env, isNamed)
}

func TestGeneratedAndEnvironmentValuesReachOnlyTheCluster(t *testing.T) {
	onEither(t, generatedAndEnvironmentValues)
}

func generatedAndEnvironmentValues(p *project) {
	const stack = `
manifests:
  spaces: {sources: [{inline: "{apiVersion: v1, kind: Namespace, metadata: {name: jobs}}"}]}
secrets:
  db:
    namespaces: [%s]
    data: {password: {generate: {length: 24, rotation: %q}}, token: {env: CI_TOKEN}, user: app}
  pull:
    registries: {registry.example.com: {username: robot, password: {env: CI_TOKEN}}}
releases:
  app: {chart: chart, secretValues: {auth.key: {env: CHART_KEY}}}`
	p.chartOf("chart", "1.0.0",
		"{apiVersion: v1, kind: Secret, metadata: {name: chart}, stringData: {key: {{ quote .Values.auth.key }} }}")
	p.synth(stack, "default", "")
	p.planFails("Secret default/db: the environment variable CI_TOKEN is unset or empty")
	p.setenv("CI_TOKEN", "planned-token")
	p.planFails("The release default/app: the environment variable CHART_KEY is unset or empty")

	// A saved plan takes the environment of its apply.
	p.setenv("CHART_KEY", "key,of{the}chart")
	saved := p.savePlan()
	p.setenv("CI_TOKEN", "applied-token")
	p.apply(saved.File)
	p.expectNoChanges()
	first := p.secretValues("db")
	testkit.Equal(p, regexp.MustCompile(`^[A-Za-z0-9]{24}$`).MatchString(first["password"]), true)
	testkit.Equal(p, first["token"], "applied-token")
	p.expectValues("chart", map[string]string{"key": "key,of{the}chart"})
	testkit.Contains(p, p.secretValues("pull")[".dockerconfigjson"], `"password":"applied-token","username":"robot"`)

	p.synth(stack, "jobs, kube-public", "")
	p.apply()
	p.expectValues("jobs/db", first)
	p.expectValues("kube-public/db", first)
	p.expectGone("secret db")

	p.synth(stack, "jobs, kube-public", "2027")
	p.planShows(`~ "Secret jobs/db: password" = "(hidden)" -> (known after apply)`)
	p.converge()
	second := p.secretValues("jobs/db")
	testkit.Equal(p, maps.Equal(first, second), false)
	p.expectValues("kube-public/db", second)

	secrets := []string{first["password"], second["password"], "planned-token", "applied-token", "key,of{the}chart"}
	p.expectUnseen(secrets...)
	p.expectNowhereOnDisk(secrets...)
	p.expectAbsent("private state", p.privateState(), secrets...)

	p.withoutEnv("CI_TOKEN", "CHART_KEY")
	p.destroy()
	p.expectGone("secret jobs/db", "secret pull", "secret chart")
}

func TestSOPSFilesAreDecryptedOnlyAsTerraformRuns(t *testing.T) {
	p := newProject(t, "tofu")
	key := sopstest.NewKey(t)
	p.write("db.enc.env", key.Encrypt("dotenv", "PASSWORD=from-dotenv\nEMPTY=\n"))
	p.write("app/kustomization.yaml", "resources: [secrets.yaml]\nnamePrefix: app-")
	p.write("app/secrets.yaml", key.Encrypt("yaml", `
{apiVersion: v1, kind: Secret, metadata: {name: one}, stringData: {token: from-a-set}}
---
{apiVersion: v1, kind: Secret, metadata: {name: two}, data: {token: ZnJvbS1iYXNlNjQ=}}`, sopstest.OnlyValues))
	p.synth(`
manifests:
  app: {sources: [{path: app}], namespace: kube-public, labels: {team: shop}}
secrets:
  db: {sopsFile: db.enc.env}`)
	p.planFails("cannot decrypt app/secrets.yaml: sops has no key for it")

	// The stack's folder holds all that it needs.
	p.ok(os.RemoveAll(filepath.Join(p.dir, "app")))
	p.setenv("SOPS_AGE_KEY", key.Private)
	p.apply(p.savePlan().File)
	p.expectNoChanges()
	p.expectValues("db", map[string]string{"PASSWORD": "from-dotenv", "EMPTY": ""})
	p.expectValues("kube-public/app-one", map[string]string{"token": "from-a-set"})
	p.expectValues("kube-public/app-two", map[string]string{"token": "from-base64"})
	p.expectField("secret kube-public/app-two", "shop", "metadata", "labels", "team")

	p.kubectl("patch", "secret", "db", "-p", `{"stringData":{"PASSWORD":"typed-by-hand"}}`)
	p.planShows(`~ "Secret default/db: PASSWORD" = "(hidden)" -> (known after apply)`)

	secrets := []string{"from-dotenv", "from-a-set", "from-base64", key.Private}
	p.expectUnseen(secrets...)
	p.expectNowhereOnDisk(secrets...)
	p.expectAbsent("private state", p.privateState(), secrets...)

	p.withoutEnv("SOPS_AGE_KEY")
	p.destroy()
	p.expectGone("secret db", "secret kube-public/app-one")
}
