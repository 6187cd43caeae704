//go:build cluster

package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestASecretIsAdoptedComparedAndMendedWithNoValueStored(t *testing.T) {
	onBoth(t, func(p *project) {
		p.kubectl("create", "secret", "generic", "db", "--from-literal=password=before-adoption",
			"--from-literal=theirs=foreign-value")
		same := p.watch("secret db")
		p.setenv("TF_VAR_password", "first-password")
		p.synth("secrets:\n  db: {data: {password: {variable: password}, user: literal-user}}")
		p.apply(p.plan().File)
		p.kubectl("annotate", "secret", "db", "lab.test/seen=1")
		p.expectNoChanges()

		p.kubectl("patch", "secret", "db", "-p", `{"stringData":{"password":"typed-by-hand"}}`)
		p.planShows(`~ "Secret default/db: password" = "(hidden)" -> (known after apply) # (1 unchanged element hidden)`)
		p.converge()
		p.expectValues("db", map[string]string{"password": "first-password", "user": "literal-user", "theirs": "foreign-value"})

		p.setenv("TF_VAR_password", "second-password")
		p.synth("secrets:\n  db: {data: {password: {variable: password}}}")
		p.planShows(`- "Secret default/db: user"`)
		p.converge()
		p.expectValues("db", map[string]string{"password": "second-password", "theirs": "foreign-value"})
		p.expectField("secret db", "1", "metadata", "annotations", "lab.test/seen")
		same()

		secrets := []string{"before-adoption", "foreign-value", "first-password", "typed-by-hand", "second-password"}
		p.expectUnseen(append(secrets, "literal-user", fmt.Sprintf("%x", sha256.Sum256([]byte("second-password"))))...)
		p.expectNowhereOnDisk(secrets...)
		p.expectAbsent("private state", p.privateState(), secrets...)

		p.setenv("TF_VAR_password", "")
		p.planFails("The variable password would give a Secret an empty value")
		p.synth("secrets:\n  db: {data: {password: {variable: password, allowEmpty: true}}}")
		p.converge()
		p.expectValues("db", map[string]string{"password": "", "theirs": "foreign-value"})
	})
}

var privateField = regexp.MustCompile(`"private": *"([^"]+)"`)

// privateState decodes the provider's records, which are base64 twice over.
func (p *project) privateState() (records string) {
	p.Helper()
	for _, match := range privateField.FindAllStringSubmatch(p.state(), -1) {
		var keys map[string][]byte
		p.ok(json.Unmarshal(must(base64.StdEncoding.DecodeString(match[1])), &keys))
		records += string(keys["records"])
	}
	if !strings.Contains(records, "digest") {
		p.Fatalf("found no records in %s", records)
	}
	return records
}

func TestAnEmptySecretKeepsWhatAControllerPutsInIt(t *testing.T) {
	p := newProject(t, "terraform")
	declare := func(label, values string) {
		p.declare("", fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: certs, labels: {version: %s}}\nstringData: {%s}",
			label, values))
		p.converge()
	}
	declare("one", `cert: "", key: ""`)
	same := p.watch("secret certs")
	p.kubectl("patch", "secret", "certs", "-p", `{"stringData":{"cert":"issued-cert"}}`)
	p.expectNoChanges()
	declare("two", `cert: "", key: ""`)
	p.expectValues("certs", map[string]string{"cert": "issued-cert", "key": ""})
	declare("two", `cert: own-cert, key: own-key`)
	declare("two", `key: ""`)
	p.expectValues("certs", map[string]string{"key": ""})
	p.expectUnseen("issued-cert", "own-cert", "own-key")
	same()
}

func TestOnlyOurOwnSecretIsReplacedWhenItCannotChange(t *testing.T) {
	p := newProject(t, "tofu")
	p.kubectl("create", "secret", "generic", "theirs", "--type=lab.test/other", "--from-literal=key=value")
	p.synth("secrets:\n  theirs: {type: Opaque, data: {key: value}}")
	p.planFails("Secret default/theirs: type cannot be changed", "It was not made by this stack")
	for _, value := range []string{"first-value", "second-value"} {
		p.synth("secrets:\n  ours: {immutable: true, data: {key: %s}}", value)
		if value == "second-value" {
			p.planShows("Secret default/ours: is deleted and made again, as data cannot be changed")
		}
		p.converge()
		p.expectValues("ours", map[string]string{"key": value})
	}
}

func TestASensitiveValueOutsideASecretIsInNoPlanOrError(t *testing.T) {
	onEither(t, func(p *project) {
		const settings = "vars: {token: {variable: token, sensitive: true}, region: {variable: region}},"
		withEnvironment := func(env string) string {
			return workloadYAML("Deployment", "web", "1", "",
				"env: ["+env+`{name: REGION, value: "${region}"}], args: ["${token}"],`)
		}
		p.setenv("TF_VAR_region", "north")
		p.setenv("TF_VAR_token", "first-token")
		p.declare(settings+"wait: false,", withEnvironment(`{name: TOKEN, value: "Bearer ${token}"}, `))
		p.planShows(`value = "north"`, `value = "Bearer (sensitive value)"`)
		p.converge()
		p.kubectl("set", "env", "deployment/web", "TOKEN=typed-by-hand")
		p.planShows(`"(another sensitive value)" -> "Bearer (sensitive value)"`)
		p.setenv("TF_VAR_token", "second-token")
		p.converge()
		p.declare(settings+"wait: false,", withEnvironment(""))
		p.converge()
		p.expectAbsent("Terraform's output", p.printed.String(), "first-token", "typed-by-hand", "second-token")

		p.setenv("TF_VAR_token", "no valid name")
		p.declare(settings, workloadYAML("Deployment", "web", "${region}", "", `envFrom: [{configMapRef: {name: "${token}"}}],`))
		_, err := p.terraform.Plan(p.ctx())
		p.expectError(err, `Invalid value: "(sensitive value)"`)
	})
}

func TestASensitiveValueStaysHiddenWhenItsObjectMovesAndDropsIt(t *testing.T) {
	p := newProject(t, "terraform")
	p.setenv("TF_VAR_token", "sensitive-token")
	p.declareAroundRelease("", "vars: {token: {variable: token, sensitive: true}},", configMapYAML("moved", "${token}"), "")
	p.apply()
	p.declareAroundRelease("", "", "", configMapYAML("moved", "plain"))
	p.converge()
	p.expectAbsent("Terraform's output", p.printed.String(), "sensitive-token")
}
