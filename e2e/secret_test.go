//go:build cluster

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/rancher"
)

const binaryValue = "\x00\xff\xfe binary \r\n"

func (p *project) expectValues(secret string, want map[string]string) {
	p.Helper()
	if got := p.secretValues(secret); !maps.Equal(got, want) {
		p.Fatalf("the Secret %s holds %q, want %q", secret, got, want)
	}
}

func TestASecretTakesEverySourceAndFollowsEachChange(t *testing.T) {
	onEitherAndOnKubectl(t, "terraform", func(p *project) {
		p.runWorkloads()
		p.write("blob.bin", binaryValue)
		p.write("folder/from-folder", "folder-value\n")
		p.write("app.env", "# comment\nexport FROM_ENV='env-$value'\n")
		p.write("app.yaml", documents(kitchen, `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: kitchen}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web, envFrom: [{secretRef: {name: build-env}}]}]}
`))
		p.setenv("TF_VAR_ci_token", "variable-one")
		p.setenv("TF_VAR_more", `{"from.map" = "map-one"}`)
		p.synth(`manifests:
  app: {sources: [app.yaml]}
secrets:
  build-env:
    namespace: kitchen
    description: Mounted into build pods
    labels: {team: ci}
    data: {token: {variable: ci_token}, blob: {file: blob.bin}, level: "${info}", empty: ""}
    pairs: [{key: paired, value: pair-value}]
    folder: folder
    envFile: app.env
    mapVariable: more`)
		p.converge()
		want := map[string]string{
			"token": "variable-one", "blob": binaryValue, "level": "${info}", "empty": "", "paired": "pair-value",
			"from-folder": "folder-value\n", "FROM_ENV": "env-$value", "from.map": "map-one",
		}
		const secret = "kitchen/build-env"
		p.expectValues(secret, want)
		p.expectField("secret "+secret, "Mounted into build pods", "metadata", "annotations", "kubernetes.io/description")
		expectSame := p.watch("secret " + secret)

		// None of these needs a new synthesis, let alone a new number.
		p.setenv("TF_VAR_ci_token", "variable-two")
		p.setenv("TF_VAR_more", `{other = "map-two"}`)
		p.write("folder/from-folder", "folder-changed")
		p.converge()
		delete(want, "from.map")
		want["token"], want["other"], want["from-folder"] = "variable-two", "map-two", "folder-changed"
		p.expectValues(secret, want)
		expectSame()

		p.kubectl("delete", "secret", "build-env", "-n", "kitchen")
		p.converge()
		p.expectValues(secret, want)
		p.expectUnseen("variable-one", "variable-two", "map-one", "map-two", "folder-value", "folder-changed", "env-$value",
			binaryValue)

		p.setenv("TF_VAR_more", `{token = "twice"}`)
		p.applyFails("Duplicate object key")
	})
}

func TestARejectedChangeOfASecretIsWrittenByTheNextApply(t *testing.T) {
	onEitherAndOnKubectl(t, "tofu", func(p *project) {
		p.setenv("TF_VAR_password", "old")
		p.synth("secrets:\n  login: {data: {password: {variable: password}}}\n  frozen: {immutable: true, data: {password: {variable: password}}}")
		p.apply()
		allow := p.deny("secrets", "login")
		p.setenv("TF_VAR_password", "new")
		p.applyFails("frozen")
		allow()
		p.converge()
		p.expectValues("login", map[string]string{"password": "new"})
		p.expectValues("frozen", map[string]string{"password": "new"})
	})
}

// A revision taken from the clock would repeat when two applies start within a second.
func TestEachOfSeveralQuickChangesOfASecretIsWritten(t *testing.T) {
	onEitherAndOnKubectl(t, "terraform", func(p *project) {
		p.synth("secrets:\n  login: {data: {password: {variable: password}}}")
		for _, password := range []string{"one", "two", "three", "two", "four", "five", "one"} {
			p.setenv("TF_VAR_password", password)
			p.apply()
			p.expectValues("login", map[string]string{"password": password})
		}
		p.expectNoChanges()
	})
}

func TestTypedSecretsAreWhatKubernetesExpects(t *testing.T) {
	onEither(t, func(p *project) {
		const password = "p\"a\\s${s}:\n<wörd>"
		p.setenv("TF_VAR_password", password)
		p.write("token", "file-token\n")
		p.write("tls.crt", p.cluster.ClientCertificate)
		p.write("tls.key", p.cluster.ClientKey)
		p.synth(`secrets:
  pull:
    registries:
      one.example.com: {username: robot, password: {variable: password}}
      literal.example.com: {username: robot, password: "\\U \U0001D15E"}
      two.example.com:5000: {username: ci, password: {file: token}}
  web: {tls: {certificate: {file: tls.crt}, key: {file: tls.key}}}
  basic: {basicAuth: {username: admin, password: {file: token}}}
  ssh: {ssh: {privateKey: {file: tls.key}, knownHosts: "host key"}}`)
		p.converge()
		var config struct {
			Auths map[string]struct{ Username, Password, Auth string }
		}
		p.ok(json.Unmarshal([]byte(p.secretValues("pull")[".dockerconfigjson"]), &config))
		for host, login := range map[string][2]string{"one.example.com": {"robot", password}, "literal.example.com": {"robot", "\\U \U0001D15E"}, "two.example.com:5000": {"ci", "file-token"}} {
			got := config.Auths[host]
			if got.Username != login[0] || got.Password != login[1] ||
				got.Auth != base64.StdEncoding.EncodeToString([]byte(login[0]+":"+login[1])) {
				p.Errorf("the login for %s is %q", host, got)
			}
		}
		p.expectValues("web", map[string]string{"tls.crt": p.cluster.ClientCertificate, "tls.key": p.cluster.ClientKey})
		p.expectValues("basic", map[string]string{"username": "admin", "password": "file-token"})
		p.expectValues("ssh", map[string]string{"ssh-privatekey": p.cluster.ClientKey, "known_hosts": "host key"})
		for name, secretType := range map[string]string{"pull": "dockerconfigjson", "web": "tls", "basic": "basic-auth", "ssh": "ssh-auth"} {
			p.expectField("secret "+name, "kubernetes.io/"+secretType, "type")
		}
		p.expectUnseen("file-token", "wörd", p.cluster.ClientKey)
	})
}

func TestRancherGetsEachSecretEncodedAsItExpects(t *testing.T) {
	t.Parallel()
	for _, cli := range clisFor(t.Name()) {
		t.Run(cli, func(t *testing.T) {
			p := newFolder(t, cli)
			server := rancher.Start()
			t.Cleanup(server.Stop)
			p.write("blob.bin", binaryValue)
			p.setenv("TF_VAR_rancher", server.Token)
			p.synth(`cluster: null
secrets:
  project-wide:
    description: For every namespace
    data: {blob: {file: blob.bin}, password: {variable: password}}
    rancherWithValuesInState: {projectID: "c-abcde:p-fghij", apiURL: %q, token: {variable: rancher}}
  namespaced:
    namespace: apps
    data: {password: {variable: password}}
    rancherWithValuesInState: {projectID: "c-abcde:p-fghij", apiURL: %[1]q, token: {variable: rancher}}
  second-api:
    namespace: apps
    data: {password: {variable: password}}
    rancherWithValuesInState: {clusterID: c-abcde, apiURL: %[1]q, token: {variable: rancher}}`, server.URL)
			for _, password := range []string{"first-pässword", "second-password"} {
				p.setenv("TF_VAR_password", password)
				p.converge()
				for _, name := range []string{"project-wide", "namespaced", "second-api"} {
					if values, _ := server.Secret(name); string(values["password"]) != password {
						t.Errorf("%s holds %q, want %q", name, values, password)
					}
				}
				p.expectAbsent("Terraform's output", p.printed.String(), password)
			}
			values, _ := server.Secret("project-wide")
			if string(values["blob"]) != binaryValue || server.Description("project-wide") != "For every namespace" {
				t.Errorf("project-wide holds %q, described as %q", values, server.Description("project-wide"))
			}
			p.write("fluxstack.yaml",
				strings.Replace(string(must(os.ReadFile(filepath.Join(p.dir, "fluxstack.yaml")))), "second-api:",
					"second-api:\n        type: example.com/login", 1))
			p.resynth()
			p.converge()
			if got := server.Type("second-api"); got != "example.com/login" {
				t.Errorf("second-api has the type %q", got)
			}
			p.destroy()
			if _, exists := server.Secret("second-api"); exists {
				t.Error("destroy left the secret")
			}
		})
	}
}

func TestAVariableThatASecretUsesIsHiddenInOtherObjectsPlansToo(t *testing.T) {
	onEitherAndOnKubectl(t, "tofu", func(p *project) {
		p.write("set.yaml", documents(configMap("a", "${password}"),
			`{"apiVersion": "v1", "kind": "Secret", "stringData": {"a": "exported"}, "metadata": {"name": "b", "annotations": {"kapp.k14s.io/original": "exported"}}}`+"\n"))
		p.setenv("TF_VAR_password", "shared-password")
		p.synth("secrets:\n  login: {data: {password: {variable: password}}}\nmanifests:\n  set: {sources: [set.yaml], vars: {password: {variable: password}}}")
		p.converge()
		p.expectField("configmap a", "shared-password", "data", "value")
		p.expectAbsent("Terraform's output", p.printed.String(), "shared-password")
		p.expectUnseen("exported")
	})
}
