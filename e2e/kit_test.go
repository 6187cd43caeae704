//go:build cluster

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/bench/usermodule"
)

// In a module of its own, the example cannot import what is internal.
func TestAConstructOfAnotherModuleInstallsWaitsAndKeepsItsSecrets(t *testing.T) {
	p := newProject(t, "terraform")
	p.ok(usermodule.Write(p.dir, os.DirFS("../examples/construct")))
	p.setenv("GOPROXY", "off")
	p.setenv("TF_VAR_license", "licensed-to-the-shop")
	p.run("go", "build", "-o", "program", ".")
	output, err := p.command("./program", "-limit", "0").CombinedOutput()
	if err == nil || !strings.HasPrefix(string(output), "-limit must hold at least one message") {
		t.Fatalf("a bad config gave %v:\n%s", err, output)
	}
	p.run("./program", "-kubeconfig", p.cluster.Kubeconfig, "-context", p.cluster.Context)
	p.use("dev")

	result := p.applyInBackground()
	p.eventually("the queue is applied", func() bool { return p.find("queue broker/orders") != nil })
	p.expectStillApplying(result)
	p.expectGone("configmap shop")
	p.kubectl("patch", "queue", "orders", "-n", "broker", "--subresource=status", "--type=merge",
		"-p", `{"status":{"observedGeneration":1}}`)
	p.ok(<-result)
	p.expectNoChanges()

	p.expectValues("broker/license", map[string]string{"key": "licensed-to-the-shop"})
	p.expectField("configmap shop", p.field("secret broker/admin", "metadata", "uid"), "data", "passwordID")
	for _, object := range []string{"queue broker/orders", "secret broker/admin", "secret broker/license", "configmap shop"} {
		p.expectField(object, "platform", "metadata", "labels", "team")
	}
	state := p.state()
	if !strings.Contains(state, `"max_history": 3`) {
		t.Error("the aspect did not reach the release")
	}
	for _, secret := range []string{"licensed-to-the-shop", p.field("secret broker/admin", "data", "password")} {
		if strings.Contains(state, secret) {
			t.Error("state holds a Secret's value")
		}
	}
	p.destroy()
	p.expectGone("queue broker/orders", "secret broker/admin", "configmap shop")
}
