package stacks_test

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestARemoteRunIsRefusedTheFilesOfThisMachine(t *testing.T) {
	const byHost = "cluster: {host: k8s.example.com, token: {variable: token}}"
	synthesize := func(backend, stack string) error {
		project, err := load(t, "stacks:\n  a:\n    backend: {"+backend+": {workspaces: {name: w}}}\n    "+stack)
		testkit.OK(t, err)
		testkit.Write(t, "password.txt", "hunter2")
		return synthtest.Error(func(stack cdktf.TerraformStack) error {
			_, err := project.Build(cdktf.App_Of(stack))
			return err
		})
	}
	for file, stack := range map[string]string{
		"~/.kube/config": "cluster: {context: prod}",
		"password.txt":   byHost + "\n    secrets: {db: {data: {password: {file: password.txt}}}}",
		"bin/login":      "cluster: {host: k8s.example.com, exec: {command: bin/login}}",
	} {
		t.Setenv("TF_FORCE_LOCAL_BACKEND", "")
		testkit.Refused(t, synthesize("cloud", stack), "fluxstack.yaml:3", "a remote run would lack "+file)
		testkit.Refused(t, synthesize("remote", stack), "a remote run would lack "+file)
		testkit.OK(t, synthesize("cloud", byHost+"\n    secrets: {db: {data: {password: text}}}"))
		t.Setenv("TF_FORCE_LOCAL_BACKEND", "1")
		testkit.OK(t, synthesize("cloud", stack))
	}
}
