//go:build cluster

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/sopstest"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

// platform is one stack of examples/platform, pointed at the lab.
type platform struct {
	*fluxProject
	stack string
	key   sopstest.Key
}

func newPlatform(t *testing.T, cli, stack string) *platform {
	p := &platform{fluxProject: withFlux(newProject(t, cli)), stack: stack, key: sopstest.NewKey(t)}
	p.ok(os.CopyFS(p.dir, os.DirFS("../examples/platform")))
	p.edit("fluxstack.yaml", `{context: "${name}"}`,
		fmt.Sprintf("{kubeconfig: %q, context: %s}", p.cluster.Kubeconfig, p.cluster.Context))
	p.edit("fluxstack.yaml", "url: git@gitlab.com:acme/fleet.git", fmt.Sprintf(
		"url: %s\n    release: {chart: %q}\n    deployKey: {register: gitlab, apiURL: %q, knownHosts: {scan: true}}",
		p.host.SSHURL(fleet), p.chart, p.host.GitLabURL))
	// Both stacks now name one cluster, where each would wait for the other to take its objects.
	other := map[string]string{"dev": "prod", "prod": "dev"}[stack]
	p.edit("fluxstack.yaml", "\n  "+other+":\n", "\n  "+other+":\n    cluster: {context: elsewhere}\n")
	p.commit(fleet, "main", map[string]string{"clusters/" + stack + "/hello.yaml": configMap("hello", "from Git")})
	p.encryptMail("first-mail-password")
	p.write("secrets/"+stack+"/payments.enc.yaml", p.key.Encrypt("yaml",
		"apiVersion: v1\nkind: Secret\nmetadata: {name: payments}\nstringData: {key: payments-key}\n", sopstest.OnlyValues))
	p.setenv("SOPS_AGE_KEY", p.key.Private)
	p.setenv("MAIL_TOKEN", "mail-token")
	return p
}

func (p *platform) edit(name, from, to string) {
	p.Helper()
	text := testkit.Read(p, filepath.Join(p.dir, name))
	testkit.Contains(p, text, from)
	p.write(name, strings.Replace(text, from, to, 1))
}

func (p *platform) encryptMail(password string) {
	p.write("secrets/"+p.stack+"/mail.enc.yaml", p.key.Encrypt("yaml", "password: "+password+"\n"))
}

// deploy ends with an empty plan, and requires the number of rollouts that the shop has had by then.
func (p *platform) deploy(rollouts string) {
	p.Helper()
	p.fluxstack("synth", p.stack)
	p.use(p.stack)
	p.converge()
	p.expectField("deployment shop/shop", rollouts, "metadata", "annotations", "deployment.kubernetes.io/revision")
}

func TestTheDevPlatformFollowsItsTerraformAndItsSecrets(t *testing.T) {
	p := newPlatform(t, "tofu", "dev")
	p.deploy("1")
	p.expectField("configmap hello", "from Git", "data", "value")
	p.expectField("configmap shop/settings", "small.db.example.com", "data", "DATABASE_HOST")
	p.expectField("route shop/shop", "shop.dev.example.com", "spec", "host")
	p.expectField("deployment gateway/gateway", "dev", "metadata", "labels", "environment")
	p.expectValues("shop/mail", map[string]string{"password": "first-mail-password", "token": "mail-token"})
	p.expectValues("shop/payments", map[string]string{"key": "payments-key"})
	p.get("secret tfstate-default-platform-dev")
	testkit.Contains(p, p.printed.String(), `input  = "shop.dev.example.com"`)
	session := p.secretValues("shop/session")
	p.expectValues("gateway/session", session)

	p.setenv("TF_VAR_database_size", "large")
	p.deploy("2")
	p.expectField("configmap shop/settings", "large.db.example.com", "data", "DATABASE_HOST")

	p.encryptMail("second-mail-password")
	p.deploy("3")
	p.expectValues("gateway/session", session)
	secrets := []string{session["key"], "first-mail-password", "second-mail-password", "mail-token", "payments-key"}
	p.expectUnseen(secrets...)
	p.expectNowhereOnDisk(secrets...)
}

func TestTheProdPlatformIsPatchedAndRestartsOnlyForItsData(t *testing.T) {
	p := newPlatform(t, "terraform", "prod")
	p.deploy("1")
	p.expectField("deployment gateway/gateway", "3", "status", "readyReplicas")
	testkit.Contains(p, p.kubectl("get", "deployment", "cache", "-n", "shop", "-o", "yaml"),
		"image: mirror.example.com/hub/library/memcached:1.6", "memory: 1Gi", "--memory-limit=1024")
	session, expectSame := p.secretValues("shop/session"), p.watch("deployment gateway/gateway", "route shop/shop")

	p.edit("charts/gateway/crds/routes.yaml", "host: {type: string}", "host: {type: string}\n              tls: {type: boolean}")
	p.edit("shop/shop.yaml", "  service: shop", "  service: shop\n  tls: true")
	p.edit("fluxstack.yaml", `labels: {environment: "${name}"}`, `labels: {environment: "${name}", team: platform}`)
	p.deploy("1")
	p.expectField("route shop/shop", "true", "spec", "tls")

	// The Secret is written, and the apply then stops short of the workload.
	allow := p.deny("deployments", "shop/shop")
	p.edit("fluxstack.yaml", `rotation: "2027-01"`, `rotation: "2027-02"`)
	p.fluxstack("synth", "prod")
	p.applyFails("frozen")
	rotated := p.secretValues("shop/session")
	testkit.Equal(p, rotated["key"] == session["key"], false)
	allow()
	p.deploy("2")
	p.expectValues("gateway/session", rotated)
	expectSame()

	p.destroy()
	p.expectGone("deployment shop/shop", "secret shop/session", "deployment gateway/gateway")
}
