//go:build cluster

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/lab/tfrun"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/synthtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// project is a user's folder, and a cluster of its own.
type project struct {
	*testing.T
	cli, dir, home string
	cluster        *kube.Cluster
	terraform      *tfrun.Runner
	env            []string
	// engine is the cluster's, where describe and synthGo write it. Empty is the default.
	engine cluster.Engine
	// printed is all that Terraform has shown the user.
	printed strings.Builder
}

// newFolder is a project with no cluster.
func newFolder(t *testing.T, cli string) *project {
	t.Parallel()
	labtest.Require(t, cli)
	// A rejected apply is tried once more, not five times.
	return &project{T: t, cli: cli, dir: t.TempDir(), home: t.TempDir(), env: []string{"KUBECTL_PROVIDER_APPLY_RETRY_COUNT=1"}}
}

func newProject(t *testing.T, cli string) *project {
	p := newFolder(t, cli)
	p.cluster = emptyCluster(t)
	p.shareProviderCache()
	return p
}

// newKubectlProject is a project whose cluster has engine kubectl.
func newKubectlProject(t *testing.T, cli string) *project {
	p := newProject(t, cli)
	p.engine = cluster.Kubectl
	return p
}

// ctx bounds one command, so that a hang fails its own test and not the whole run.
func (p *project) ctx() context.Context {
	ctx, cancel := context.WithTimeout(p.Context(), 10*time.Minute)
	p.Cleanup(cancel)
	return ctx
}

func (p *project) ok(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) runWorkloads() { p.cluster.RunWorkloads(p.Context(), kube.Workloads{}) }

func (p *project) write(name, content string) {
	p.Helper()
	p.ok(files.Write(filepath.Join(p.dir, name), []byte(content), 0o755))
}

func (p *project) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(p.ctx(), program, args...)
	command.Dir, command.Env = p.dir, slices.Concat(tools.Env(p.home), thrift, p.env)
	return command
}

func (p *project) run(program string, args ...string) string {
	p.Helper()
	output, err := p.command(program, args...).CombinedOutput()
	if err != nil {
		p.Fatalf("%s %v: %v\n%s", filepath.Base(program), args, err, output)
	}
	return string(output)
}

func (p *project) fluxstack(args ...string) string {
	p.Helper()
	return p.run(must(binary()), args...)
}

func indent(text, prefix string) string {
	return prefix + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+prefix) + "\n"
}

// describe writes a project file with one stack, dev, on the project's cluster.
func (p *project) describe(format string, args ...any) {
	stack := fmt.Sprintf(format, args...)
	if !strings.Contains("\n"+stack, "\ncluster:") {
		settings := fmt.Sprintf("kubeconfig: %q, context: %s", p.cluster.Kubeconfig, p.cluster.Context)
		// The former program, which the upgrade tests run, does not know the key.
		if p.engine != "" {
			settings += fmt.Sprintf(", engine: %s", p.engine)
		}
		stack = "cluster: {" + settings + "}\n" + stack
	}
	p.write("fluxstack.yaml", "stacks:\n  dev:\n"+indent(stack, "    "))
}

// synth describes the stack, synthesizes it with the command line, and initializes it.
func (p *project) synth(format string, args ...any) {
	p.Helper()
	p.describe(format, args...)
	p.resynth()
}

func (p *project) resynth() {
	p.Helper()
	p.fluxstack("synth")
	p.use("dev")
}

func (p *project) stackDir(name string) string {
	return filepath.Join(p.dir, "cdktf.out", "stacks", name)
}

func (p *project) use(stack string) {
	p.Helper()
	p.terraform = must(tfrun.New(p.cli, p.stackDir(stack), p.home))
	p.terraform.Env = slices.Concat(p.terraform.Env, thrift, p.env)
	p.initIfNeeded()
}

// synthGo is synth through the Go API.
func (p *project) synthGo(fill func(cdktf.TerraformStack, *cluster.Cluster) error) *synthtest.Stack {
	p.Helper()
	stack := synthtest.Synth(p, func(stack cdktf.TerraformStack) error {
		target, err := cluster.New(stack, "main", cluster.Config{Kubeconfig: p.cluster.Kubeconfig, Context: p.cluster.Context, Engine: p.engine})
		if err != nil {
			return err
		}
		return fill(stack, target)
	})
	stack.Write(p.stackDir("dev"))
	p.use("dev")
	return stack
}

func (p *project) setenv(name, value string) {
	p.env = append(p.env, name+"="+value)
	if p.terraform != nil {
		p.terraform.Env = append(p.terraform.Env, name+"="+value)
	}
}

func (p *project) apply(args ...string) {
	p.Helper()
	output, err := p.terraform.Apply(p.ctx(), args...)
	p.printed.WriteString(output)
	p.ok(err)
}

// converge applies, and requires that a second plan is empty.
func (p *project) converge() {
	p.Helper()
	p.apply()
	p.expectNoChanges()
}

func (p *project) applyFails(cause string) {
	p.Helper()
	output, err := p.terraform.Apply(p.ctx())
	p.printed.WriteString(output)
	p.expectError(err, cause)
}

// expectError ignores how Terraform wrapped the lines.
func (p *project) expectError(err error, cause string) {
	p.Helper()
	if err == nil || !strings.Contains(strings.Join(strings.Fields(err.Error()), " "), cause) {
		p.Fatalf("want an error with %q, got %v", cause, err)
	}
}

// waitRanOut is how an engine says so. The empty engine is the default.
func waitRanOut[Engine ~string](engine Engine) string {
	if engine == "" || engine == "native" {
		return "not ready after"
	}
	return "deadline exceeded"
}

// adoptSecrets is the rule that engine kubectl needs for a Secret that exists. Engine native takes none.
func (p *project) adoptSecrets() string {
	if p.engine == cluster.Kubectl {
		return "{match: {kind: Secret}, adopt: true}"
	}
	return ""
}

func (p *project) plan() *tfrun.Plan {
	p.Helper()
	plan := p.savePlan()
	p.ok(p.terraform.Show(p.ctx(), plan))
	return plan
}

// savePlan is plan without the JSON, which takes a second command.
func (p *project) savePlan() *tfrun.Plan {
	p.Helper()
	plan, err := p.terraform.SavePlan(p.ctx())
	p.ok(err)
	p.printed.WriteString(plan.Text)
	return plan
}

func (p *project) expectNoChanges() {
	p.Helper()
	plan := p.savePlan()
	if plan.Empty {
		return
	}
	p.ok(p.terraform.Show(p.ctx(), plan))
	if len(plan.Changes()) > 0 {
		p.Fatalf("the plan is not empty: %v\n%.6000s", plan.Changes(), plan.Text)
	}
}

// expectChanges takes the start of each change, such as "update fluxstack_objects.main".
func (p *project) expectChanges(want ...string) {
	p.Helper()
	got := p.plan().Changes()
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		p.Fatalf("planned %v, want %v", got, want)
	}
}

func (p *project) destroy() {
	p.Helper()
	output, err := p.terraform.Destroy(p.ctx())
	p.printed.WriteString(output)
	p.ok(err)
}

func (p *project) state() string {
	p.Helper()
	state, err := p.terraform.State(p.ctx())
	p.ok(err)
	return state
}

func (p *project) kubectl(args ...string) string {
	p.Helper()
	output, err := p.cluster.Kubectl(args...)
	p.ok(err)
	return output
}

func (p *project) kubectlApply(yaml string) {
	p.Helper()
	_, err := p.cluster.KubectlInput(yaml, "apply", "--server-side", "-f", "-")
	p.ok(err)
}

// find takes "KIND NAME" or "KIND NAMESPACE/NAME", and returns nil if the object is absent or being deleted.
func (p *project) find(object string) *unstructured.Unstructured {
	p.Helper()
	kind, name, _ := strings.Cut(object, " ")
	namespace := "default"
	if before, after, namespaced := strings.Cut(name, "/"); namespaced {
		namespace, name = before, after
	}
	found, err := p.cluster.Find(p.Context(), kind, namespace, name)
	p.ok(err)
	if found == nil || found.GetDeletionTimestamp() != nil {
		return nil
	}
	return found
}

func (p *project) get(object string) *unstructured.Unstructured {
	p.Helper()
	found := p.find(object)
	if found == nil {
		p.Fatalf("%s is not in the cluster", object)
	}
	return found
}

func (p *project) field(object string, path ...string) string {
	p.Helper()
	value, _, _ := unstructured.NestedFieldNoCopy(p.get(object).Object, path...)
	return fmt.Sprint(value)
}

func (p *project) expectField(object, want string, path ...string) {
	p.Helper()
	if got := p.field(object, path...); got != want {
		p.Fatalf("%s has %s = %q, want %q", object, strings.Join(path, "."), got, want)
	}
}

func (p *project) expectGone(objects ...string) {
	p.Helper()
	for _, object := range objects {
		if p.find(object) != nil {
			p.Fatalf("%s is still in the cluster", object)
		}
	}
}

// watch returns a check that the objects are still the very same ones, and were not deleted and made again.
func (p *project) watch(objects ...string) (expectSame func()) {
	p.Helper()
	uids := map[string]string{}
	for _, object := range objects {
		uids[object] = p.field(object, "metadata", "uid")
	}
	return func() {
		p.Helper()
		for object, uid := range uids {
			p.expectField(object, uid, "metadata", "uid")
		}
	}
}

func (p *project) eventually(what string, done func() bool) {
	p.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("gave up waiting until %s", what)
		}
	}
}

// applyInBackground returns a channel that takes the result.
func (p *project) applyInBackground() <-chan error {
	result, ctx := make(chan error, 1), p.ctx()
	go func() {
		_, err := p.terraform.Apply(ctx)
		result <- err
	}()
	return result
}

// expectStillApplying gives an apply that should be waiting the time to finish wrongly.
func (p *project) expectStillApplying(result <-chan error) {
	p.Helper()
	select {
	case err := <-result:
		p.Fatalf("the apply did not wait: %v", err)
	case <-time.After(3 * time.Second):
	}
}

// deny makes the server refuse updates to a resource until the returned function is called.
func (p *project) deny(resource, object string) (allow func()) {
	p.Helper()
	namespace, name := path.Split(object)
	namespace = cmp.Or(strings.TrimSuffix(namespace, "/"), "default")
	p.kubectlApply(fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: deny}
spec:
  matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [UPDATE], resources: [%s]}]}
  validations: [{expression: "object.metadata.name != '%s'", message: frozen}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: deny}
spec: {policyName: deny, validationActions: [Deny]}`, resource, name))
	denied := func() bool {
		_, err := p.cluster.Kubectl("label", resource, name, "--namespace", namespace, "probe=yes", "--dry-run=server")
		return err != nil && strings.Contains(err.Error(), "frozen")
	}
	p.eventually("the policy is in force", denied)
	return func() {
		p.kubectl("delete", "validatingadmissionpolicybinding", "deny")
		p.eventually("the policy is lifted", func() bool { return !denied() })
	}
}
