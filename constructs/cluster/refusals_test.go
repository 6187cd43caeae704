package cluster_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestSettingsThatAWayInWouldDropAreRefused(t *testing.T) {
	token, ca := value.Variable("token"), value.Variable("ca")
	eks := cluster.EKS{Name: "a", Region: "b"}
	construct.Refuses(t, map[string]cluster.Config{
		"gke.name: has no effect":     {Host: "a", GKE: &cluster.GKE{Name: "a"}},
		"gke.location: has no effect": {Host: "a", GKE: &cluster.GKE{Location: "a"}},
		"gke.project: has no effect":  {Host: "a", GKE: &cluster.GKE{Project: "a"}},
		"gke.useToken: has no effect": {Host: "a", Token: token, GKE: &cluster.GKE{UseToken: true}},
		"eks: has no effect":          {Host: "a", Token: token, EKS: &eks},
		"eks.useToken: has no effect": {Token: token, EKS: &cluster.EKS{Name: "a", Region: "b", UseToken: true}},
		"aks.login: has no effect":    {Host: "a", CA: ca, Token: token, AKS: &cluster.AKS{Login: "msi"}},
		"aks.tenantID: has no effect": {Host: "a", CA: ca, Token: token, AKS: &cluster.AKS{TenantID: "a"}},
		"aks.clientID: has no effect": {Host: "a", CA: ca, Token: token, AKS: &cluster.AKS{ClientID: "a"}},
	})
	construct.Synth(t, cluster.Config{Host: "a", CA: ca, Token: token, AKS: &cluster.AKS{}})
	construct.Synth(t, cluster.Config{Token: token, EKS: &eks})
}

func TestOverridesOfYourOwnProviderAreRefused(t *testing.T) {
	for context, want := range map[string]string{
		"": "overrides: is for our provider blocks", "prod": "overrides.helm: does not reach your own provider helm.a",
	} {
		testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
			return construct.Fill(cluster.Config{
				Context: context, Providers: []cdktf.TerraformProvider{helmProvider{stack: stack, alias: "a"}},
				Overrides: map[string]map[string]any{"helm": {"debug": true}},
			})(stack)
		}), want)
	}
}

func TestAnAmbiguousOrLeakyWayInIsRefused(t *testing.T) {
	literal := &cluster.Certificates{Certificate: value.Text(certificate), Key: value.Text(certificate)}
	construct.Refuses(t, map[string]cluster.Config{
		"context and currentContext exclude": {Context: "a", CurrentContext: true},
		"a kubeconfig and inCluster exclude": {Context: "a", InCluster: true},
		"eks and gke exclude":                {Host: "a", GKE: &cluster.GKE{}, EKS: &cluster.EKS{}},
		"exec and token exclude":             {Host: "a", Token: value.Variable("a"), Exec: &cluster.Exec{Command: "a"}},
		"certificates.key: would stand in":   {Host: "a", Certificates: literal},
	})
}

func TestTwoClustersCannotShareTheirAddresses(t *testing.T) {
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		constructtest.Cluster(stack)
		return construct.Fill(cluster.Config{Context: "other", FormerName: "main"})(stack)
	}), "formerName: the stack already has a cluster")
}

func TestAKubeconfigThatIsNotYetWrittenLeadsNowhere(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		path := cdktf.NewTerraformVariable(stack, new("path"), &cdktf.TerraformVariableConfig{}).StringValue()
		config := cluster.Config{Kubeconfig: *path, Context: "a", KeepProviders: []string{"kubernetes"}}
		return construct.Fill(config)(stack)
	})
	testkit.Contains(t, fmt.Sprint(blocks(t, built, "kubernetes")[0]["config_path"]), "fileexists(", "absent.kubeconfig")
}

// withKubeconfigs synthesizes a cluster under a KUBECONFIG of two files, which synthtest would ignore.
func withKubeconfigs(t *testing.T, rival string) (string, error) {
	t.Setenv("KUBECONFIG", "/one:/two")
	t.Setenv("KUBE_CONFIG_PATH", rival)
	dir := t.TempDir()
	app := cdktf.NewApp(&cdktf.AppConfig{Outdir: &dir})
	stack := cdktf.NewTerraformStack(app, new("test"))
	config := cluster.Config{Context: "a", Engine: cluster.Kubectl, KeepProviders: []string{"kubectl"}}
	if _, err := cluster.New(stack, "main", config); err != nil {
		return "", err
	}
	app.Synth()
	return testkit.Read(t, filepath.Join(dir, "stacks", "test", "cdk.tf.json")), nil
}

func TestARivalToKUBECONFIGIsRefused(t *testing.T) {
	_, err := withKubeconfigs(t, "/three")
	testkit.Refused(t, err, "would prefer KUBE_CONFIG_PATH")
}

func TestTheFirstKubeconfigWinsInTheKubectlProviderToo(t *testing.T) {
	text, err := withKubeconfigs(t, "")
	testkit.OK(t, err)
	testkit.Contains(t, text, "reverse(", "/one")
}

func TestAnEKSTokenStaysOutOfState(t *testing.T) {
	built := construct.Synth(t, cluster.Config{EKS: &cluster.EKS{Name: "a", Region: "b", UseToken: true}})
	testkit.Contains(t, fmt.Sprint(blocks(t, built, "fluxstack")[0]["token"]), "${ephemeral.")
}
