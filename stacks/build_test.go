package stacks_test

import (
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/stacks"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestEveryProblemOfAProjectIsReportedWithItsLine(t *testing.T) {
	_, err := load(t, `stacks:
  dev:
    cluster: {kubeconfig: config}
    dependsOn: [prood]
    backend: {s4: {}}
    flux:
      url: ssh://git@git.example.com:2222/acme/fleet
      deployKey: {register: none}
      dependsOn: [web]
    releases:
      web:
        chart: oci://registry.example.com/web
        version: ^1
        dependsOn: [secrets.a]
    secrets:
      a: {dependsOn: [releases.web], cluster: mian}
  prod: {platforms: [linux/amd64]}
  bad name: {}
`)
	testkit.OK(t, err)
	testkit.Refused(
		t,
		synthtest.Error(func(stack cdktf.TerraformStack) error { return build(stacks.FileName)(cdktf.App_Of(stack)) }),
		"fluxstack.yaml:3: cluster.context: is required",
		"fluxstack.yaml:4: dependsOn: there is no other stack prood; did you mean prod?",
		`fluxstack.yaml:5: backend: "s4" is not one of`,
		"fluxstack.yaml:8: flux.deployKey.knownHosts: no host key covers [git.example.com]:2222",
		"fluxstack.yaml:9: flux.dependsOn: there is no web; did you mean releases.web?",
		"fluxstack.yaml:13: releases.web.version: must be one exact version",
		"fluxstack.yaml:14: releases.web.dependsOn: dependency cycle",
		"fluxstack.yaml:16: secrets.a.cluster: there is no cluster mian; did you mean main?",
		`fluxstack.yaml:17: platforms: "linux/amd64" is not one of`,
		`fluxstack.yaml:18: "bad name" cannot name a stack`,
	)
}

func TestLinkedStacksShareOnlyWhatBothLeaveBehind(t *testing.T) {
	const project = `defaults:
  cluster: {context: c}
  manifests: {set: {sources: [set.yaml]}}
stacks:
  a:
  b: {dependsOn: [a]}
  elsewhere: {dependsOn: [a], cluster: {context: other}}
`
	const namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: web}}\n"
	_, err := load(t, project)
	testkit.OK(t, err)
	synthesize := func(stack cdktf.TerraformStack) error { return build(stacks.FileName)(cdktf.App_Of(stack)) }
	testkit.Write(t, "set.yaml", namespace)
	testkit.OK(t, synthtest.Error(synthesize))
	testkit.Write(t, "set.yaml", "---\n"+namespace+"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: twice}}\n")
	testkit.Refused(
		t,
		synthtest.Error(synthesize),
		"set.yaml:4: ConfigMap default/twice: is also in the stack b",
		"set.yaml:4: ConfigMap default/twice: is also in the stack a",
	)
}
