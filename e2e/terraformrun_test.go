//go:build cluster

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/terraformrun"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/lab/tfrun"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// The operator needs pods, so these tests do what its tasks do, from what is in the cluster alone.

func operatorDefinition(t testing.TB) string {
	return labtest.Shared(t, "crds/tf.galleybytes.com_terraforms_crd.yaml")
}

type terraformObject struct {
	Metadata struct {
		Generation int64
		UID        string
	}
	Spec struct {
		Backend, OutputsSecret string
		TerraformModule        struct {
			Inline            string
			ConfigMapSelector struct{ Name string }
		}
		TaskOptions []struct {
			For     []string
			Env     []corev1.EnvVar
			EnvFrom []corev1.EnvFromSource
		}
	}
}

// kubeletExpansion is what the kubelet rewrites in a variable's value.
var kubeletExpansion = regexp.MustCompile(`\$\$|\$\(\w+\)`)

// task prepares one task of a run, as its pod would find things.
func (p *project) task(namespace, name, task string) (*tfrun.Runner, terraformObject) {
	p.Helper()
	var object terraformObject
	p.ok(json.Unmarshal([]byte(p.kubectl("get", "terraform", name, "-n", namespace, "-o", "json")), &object))
	code := map[string]any{"inline-module.tf": object.Spec.TerraformModule.Inline}
	if selector := object.Spec.TerraformModule.ConfigMapSelector.Name; selector != "" {
		code = p.get("configmap " + namespace + "/" + selector).Object["data"].(map[string]any)
	}
	// Outside a pod, the backend needs a kubeconfig.
	code["backend_override.tf"] = strings.Replace(object.Spec.Backend, "in_cluster_config = true",
		fmt.Sprintf("config_path = %q", p.cluster.Kubeconfig), 1)
	dir := p.TempDir()
	for file, text := range code {
		p.ok(files.Write(filepath.Join(dir, file), []byte(text.(string)), files.Public))
	}
	runner := must(tfrun.New(p.cli, dir, p.TempDir()))
	runner.Env = append(runner.Env, thrift...)
	for _, option := range object.Spec.TaskOptions {
		if !slices.Contains(option.For, "*") && !slices.Contains(option.For, task) {
			continue
		}
		for _, source := range option.EnvFrom {
			for key, value := range p.secretValues(namespace + "/" + source.SecretRef.Name) {
				runner.Env = append(runner.Env, key+"="+value)
			}
		}
		for _, variable := range option.Env {
			value := kubeletExpansion.ReplaceAllStringFunc(variable.Value, func(match string) string {
				return map[bool]string{true: "$", false: "expanded"}[match == "$$"]
			})
			if from := variable.ValueFrom; from != nil {
				value = p.secretValues(namespace + "/" + from.SecretKeyRef.Name)[from.SecretKeyRef.Key]
			}
			runner.Env = append(runner.Env, variable.Name+"="+value)
		}
	}
	p.ok(runner.Init(p.ctx()))
	return runner, object
}

func (p *project) setRunStatus(namespace, name, phase string, generation int64, task, state string) {
	p.kubectl("patch", "terraform", name, "-n", namespace, "--subresource=status", "--type=merge", "-p", fmt.Sprintf(
		`{"status":{"phase":%q,"podNamePrefix":"run","lastCompletedGeneration":0,"stage":{"generation":%d,"podType":%q,"state":%q,"reason":"","interruptible":false}}}`,
		phase, generation, task, state))
}

// operate runs the module, writes its outputs, and reports the run as completed.
func (p *project) operate(namespace, name string, env ...string) map[string]any {
	p.Helper()
	runner, object := p.task(namespace, name, "apply")
	runner.Env = append(runner.Env, env...)
	_, err := runner.Apply(p.ctx())
	p.ok(err)
	outputs := must(runner.Outputs(p.ctx()))
	if object.Spec.OutputsSecret != "" {
		p.writeOutputs(namespace, name, object, outputs)
	}
	p.setRunStatus(namespace, name, "completed", object.Metadata.Generation, "", "complete")
	return outputs
}

func TestTheQueueExampleRunsFeedsItsWorkloadAndIsDestroyedInOrder(t *testing.T) {
	p := newProject(t, "terraform")
	p.runWorkloads()
	queues := p.startQueueService()
	p.ok(os.CopyFS(p.dir, os.DirFS("../examples/queue")))
	p.write("operator/Chart.yaml", "apiVersion: v2\nname: terraform-operator\nversion: 0.7.3\n")
	p.write("operator/crds/terraform.yaml", string(must(os.ReadFile(operatorDefinition(t)))))
	p.write("operator/templates/controller.yaml", workload("Deployment", "", "operator"))
	p.write("fluxstack.yaml", strings.NewReplacer(
		"{context: kind-dev}", fmt.Sprintf("{kubeconfig: %q, context: lab}", p.cluster.Kubeconfig), "terraformOperator: {}",
		"terraformOperator: {chart: ./operator}",
	).Replace(string(must(os.ReadFile("../examples/queue/fluxstack.yaml")))))
	p.setenv("TF_VAR_aws_access_key_id", accessKeyID)
	p.setenv("TF_VAR_aws_secret_access_key", "queue-secret-key")
	p.resynth()

	result := p.applyInBackground()
	p.eventually("the run is created", func() bool { return p.find("terraform demo/queue") != nil })
	p.kubectl("patch", "terraform", "queue", "-n", "demo", "--type=merge", "-p",
		`{"metadata":{"finalizers":["finalizer.tf.galleybytes.com"]}}`)
	p.expectStillApplying(result)
	p.expectGone("deployment demo/worker")
	p.operate("demo", "queue", queues.env...)
	p.ok(<-result)
	p.expectNoChanges()
	p.expectValues("demo/aws-sqs", map[string]string{"QUEUE_URL": queues.url("my-queue")})
	p.expectField("deployment demo/worker", "1", "status", "availableReplicas")
	p.get("secret demo/tfstate-default-queue-state")
	p.expectUnseen("queue-secret-key")

	// The operator starts a new run before it takes back "completed".
	p.write("modules/sqs/extra.tf", `output "EXTRA" { value = "new" }`)
	p.resynth()
	result = p.applyInBackground()
	p.eventually("the object changes", func() bool { return p.field("terraform demo/queue", "metadata", "generation") == "2" })
	p.setRunStatus("demo", "queue", "completed", 2, "setup", "initializing")
	p.expectStillApplying(result)
	if outputs := p.operate("demo", "queue", queues.env...); outputs["EXTRA"] != "new" {
		t.Errorf("the new run gave %v", outputs)
	}
	p.ok(<-result)

	destroyed, ctx := make(chan error, 1), p.ctx()
	go func() {
		_, err := p.terraform.Destroy(ctx)
		destroyed <- err
	}()
	p.eventually("the run is being deleted", func() bool { return p.find("terraform demo/queue") == nil })
	p.expectStillApplying(destroyed)
	p.get("deployment tf-system/web")
	runner, _ := p.task("demo", "queue", "plan-delete")
	runner.Env = append(runner.Env, queues.env...)
	if plan := must(runner.Plan(p.ctx(), "-destroy")); !slices.Equal(plan.Changes(), []string{"delete aws_sqs_queue.queue"}) {
		t.Errorf("the delete task planned %v", plan.Changes())
	}
	p.kubectl("patch", "terraform", "queue", "-n", "demo", "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
	p.ok(<-destroyed)
	p.expectGone("configmap demo/queue-module", "secret demo/mycreds", "deployment tf-system/web")
}

const echoModule = `variable "text" {}
variable "anything" { type = any }
variable "list" { type = list(string) }
variable "object" { type = object({ big = number, on = bool, note = string }) }
variable "password" { default = "" }
output "all" { value = { text = var.text, anything = var.anything, list = var.list, object = var.object, password = var.password, literal = "{{ not helm }} $${x}" } }
`

const (
	awkward       = `$(HOME) $$ ${x} %{y} "q" \n é`
	echoVariables = `{text: '` + awkward + `', anything: '` + awkward + `', list: [a, '` + awkward + `'], object: {big: 10000000, "on": true, note: "${z}"}}`
)

func (p *project) expectEcho(outputs map[string]any, password string) {
	p.Helper()
	want := map[string]any{
		"text": awkward, "anything": awkward, "list": []any{"a", awkward},
		"object":   map[string]any{"big": 1e7, "on": true, "note": "${z}"},
		"password": password, "literal": "{{ not helm }} ${x}",
	}
	if !reflect.DeepEqual(outputs["all"], want) {
		p.Errorf("the module saw %q, want %q", outputs["all"], want)
	}
}

func TestVariablesOfAnyTypeReachTheModuleUnchanged(t *testing.T) {
	onEither(t, func(p *project) {
		p.kubectl("apply", "--server-side", "-f", operatorDefinition(p))
		p.synth(`secrets:
  db: {data: {password: hunter2}}
terraformRuns:
  echo:
    module: {inline: %q}
    variables: %s
    secretVariables: {password: {secret: db, key: password}}
    volumeSize: 1024Mi
    storageClass: fast
    serviceAccount: runner
    image: registry.example.com/terraform
    tasks: [{for: [plan, plan-delete], env: {TF_LOG: debug}, script: "true", labels: {a: b}}, {for: ["*"], policyRules: [{verbs: [get], resources: [pods], apiGroups: [""]}]}]
  remote: {module: "https://git.example.com/acme/modules.git//queue?ref=v1", backend: "terraform {}", outputsSecret: out, wait: false}`, echoModule, echoVariables)
		p.converge()
		p.expectEcho(p.operate("default", "echo"), "hunter2")

		// The server would prune a field that the CRD lacks, and say nothing.
		var file wire.File
		p.ok(json.Unmarshal(must(os.ReadFile(filepath.Join(p.stackDir("dev"), tf.FilesDir, "main"+tfdoc.ObjectsSuffix))), &file))
		var accepted string
		for _, group := range file.Groups {
			for _, o := range group {
				var spec struct{ Body json.RawMessage }
				p.ok(json.Unmarshal(o.Template, &spec))
				if o.ID().Kind == "Terraform" {
					accepted += must(p.cluster.KubectlInput(string(spec.Body), "apply", "--server-side", "--dry-run=server",
						"--validate=strict", "-f", "-"))
				}
			}
		}
		if !strings.Contains(accepted, "/echo") || !strings.Contains(accepted, "/remote") {
			p.Errorf("want both runs checked, got %q", accepted)
		}
	})
}

func TestAStackWrittenInGoRunsAsAModule(t *testing.T) {
	p := newProject(t, "terraform")
	p.kubectl("apply", "--server-side", "-f", operatorDefinition(t))
	p.synthGo(func(stack cdktf.TerraformStack, target *cluster.Cluster) error {
		outer := cdktf.NewTerraformVariable(stack, new("outer"), &cdktf.TerraformVariableConfig{Type: new("string"), Default: "$(from) outside"})
		_, err := terraformrun.New(stack, "greeter", terraformrun.Config{
			Cluster: target, Variables: map[string]any{"names": []string{*outer.StringValue(), "two"}},
			Module: terraformrun.Module{Stack: func(module cdktf.TerraformStack) error {
				names := cdktf.NewTerraformVariable(module, new("names"), &cdktf.TerraformVariableConfig{Type: new("list(string)")})
				cdktf.NewTerraformOutput(module, new("greeting"), &cdktf.TerraformOutputConfig{Value: cdktf.Fn_Join(new("+"), names.ListValue())})
				return nil
			}},
		})
		return err
	})
	p.converge()
	if outputs := p.operate("default", "greeter"); outputs["greeting"] != "$(from) outside+two" {
		t.Errorf("the module gave %v", outputs)
	}
}

func TestARunWrittenAsAChartInstallsWithHelm(t *testing.T) {
	p := newProject(t, "terraform")
	p.kubectl("apply", "--server-side", "-f", operatorDefinition(t))
	p.write("echo/main.tf", echoModule)
	p.describe("cluster: null\nterraformRuns:\n  echo: {module: echo, chart: true, variables: {password: preset}}")
	p.fluxstack("synth")
	install := []string{"install", "echo", filepath.Join(p.stackDir("dev"), "fluxstack/helm/echo"), "--kubeconfig",
		p.cluster.Kubeconfig, "-n", "team", "--create-namespace"}
	helm := must(tools.Path("helm"))
	output, _ := p.command(helm, install...).CombinedOutput()
	p.expectError(fmt.Errorf("%s", output), "missing properties")

	p.write("values.yaml", "variables: "+echoVariables)
	p.run(helm, append(install, "-f", "values.yaml")...)
	p.expectEcho(p.operate("team", "echo"), "preset")
	p.get("secret team/tfstate-default-echo-state")
}

func TestEveryApplyFailsUntilAChangedRunHasCompleted(t *testing.T) {
	onEitherAndOnKubectl(t, "tofu", func(p *project) {
		p.kubectl("apply", "--server-side", "-f", operatorDefinition(p))
		run := func(size string, timeout time.Duration) {
			p.synthGo(func(stack cdktf.TerraformStack, target *cluster.Cluster) error {
				// Its output is unknown in the plan that changes it.
				made := cdktf.NewTerraformResource(stack, new("made"), &cdktf.TerraformResourceConfig{TerraformResourceType: new("terraform_data")})
				made.AddOverride(new("input"), size)
				_, err := terraformrun.New(stack, "queue", terraformrun.Config{
					Cluster: target, Module: terraformrun.Module{Inline: `variable "size" {}`}, Wait: new(true), Timeout: timeout,
					Variables: map[string]any{"size": *made.GetStringAttribute(new("output"))},
				})
				return err
			})
		}
		for generation, size := range []string{"small", "large"} {
			run(size, 3*time.Second)
			p.applyFails(waitRanOut(p.engine))
			expectSame := p.watch("terraform queue")
			p.applyFails(waitRanOut(p.engine))
			p.setRunStatus("default", "queue", "completed", int64(generation+1), "", "complete")
			run(size, time.Minute)
			p.converge()
			expectSame()
		}
	})
}
