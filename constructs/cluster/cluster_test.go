package cluster_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

var construct = constructtest.Of(cluster.New)

const certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"

func TestEachWayInMatchesItsSnapshot(t *testing.T) {
	for name, config := range map[string]cluster.Config{
		"defaults": {Context: "prod"},
		"overridden": {
			Host: "k8s.example.com", CA: value.Text(base64.StdEncoding.EncodeToString([]byte(certificate))),
			ServerName: "api", ProxyURL: "http://proxy.example.com", RecordNamespace: "ops",
			Certificates: &cluster.Certificates{Certificate: value.Text(certificate), Key: value.Variable("key")},
			Overrides:    map[string]map[string]any{"fluxstack": {"insecure": true}},
		},
		"kubectl": {
			Context: "prod", Engine: cluster.Kubectl,
			Overrides: map[string]map[string]any{"kubectl": {"apply_retry_count": 9}},
		},
		"token": {Host: "https://k8s.example.com", Token: value.Variable("token")},
		"exec": {
			Host: "https://k8s.example.com",
			Exec: &cluster.Exec{Command: "bin/login", Args: []string{"${literal}"}, Env: map[string]string{"A": "b"}},
		},
		"inCluster": {InCluster: true},
		"gke":       {GKE: &cluster.GKE{Name: "prod", Location: "europe-west1", UseToken: true}},
		"eks":       {EKS: &cluster.EKS{Name: "prod", Region: "eu-west-1", Profile: "ops", RoleARN: "arn:role"}},
		"aks":       {AKS: &cluster.AKS{}, Host: "aks.example.com", CA: value.Variable("ca")},
	} {
		config.KeepProviders = []string{"kubectl", "kubernetes", "helm"}
		t.Run(name, func(t *testing.T) { construct.Synth(t, config).SnapshotTerraform() })
	}
}

func TestOnlyProvidersInUseAreDeclared(t *testing.T) {
	text := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		testkit.Equal(t, constructtest.Cluster(stack).Provider("helm"), "helm.main")
		return nil
	}).JSON()
	testkit.Equal(t, []bool{strings.Contains(text, "helm"), strings.Contains(text, "kubectl")}, []bool{true, false})
}

func TestBadConfigsAreRefused(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{"empty": "", "notes": "see the wiki", "ca.der": "0\x82"}))
	construct.Refuses(t, map[string]cluster.Config{
		"token: empty is empty":                      {Host: "a", Token: value.File("empty")},
		"ca: empty is empty":                         {Host: "a", CA: value.File("empty")},
		"ca: notes is neither PEM":                   {Host: "a", CA: value.File("notes")},
		"ca: ca.der is not text":                     {Host: "a", CA: value.File("ca.der")},
		"context: is required":                       {},
		"a host and a kubeconfig exclude each other": {Context: "a", Host: "b"},
		"host: is required with":                     {Context: "a", Token: value.Variable("token")},
		"host: needs a token":                        {Host: "a"},
		"token: would stand in cdk.tf.json":          {Host: "a", Token: value.Text("hunter2")},
		"ca: is neither PEM":                         {Host: "a", CA: value.Text("ca.crt")},
		"eks.region: is required":                    {EKS: &cluster.EKS{Name: "a"}},
		"aks: needs host and ca":                     {AKS: &cluster.AKS{}},
		"did you mean kubectl?":                      {Context: "a", KeepProviders: []string{"kubctl"}},
	})
}

func TestMisuseIsAnError(t *testing.T) {
	construct.SurvivesMisuse(t, cluster.Config{Context: "a"})
}
