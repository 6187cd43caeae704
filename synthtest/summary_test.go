package synthtest_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/flux"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

const workloads = `
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {level: info}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {user: hunter2}, data: {pin: NDcxMQ==}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}
`

func addOwn(stack cdktf.TerraformStack, id string, input any) cdktf.TerraformResource {
	own := cdktf.NewTerraformResource(stack, &id, &cdktf.TerraformResourceConfig{TerraformResourceType: new("terraform_data")})
	own.AddOverride(new("input"), input)
	return own
}

// platform is one config, for any engine and with or without a dependency that regroups its objects.
func platform(engine cluster.Engine, setEngine manifestset.Engine, afterRelease bool) func(cdktf.TerraformStack) error {
	return func(stack cdktf.TerraformStack) error {
		in := constructtest.ClusterOn(stack, engine)
		constructtest.Must(flux.New(stack, "flux", flux.Config{Cluster: in, URL: repository}))
		key := constructtest.Must(deploykey.New(stack, "ci", deploykey.Config{Cluster: in, URL: repository}))
		cache := constructtest.Must(helmrelease.New(stack, "cache", helmrelease.Config{
			Cluster: in, Namespace: "cache", Chart: "testdata/chart", Values: map[string]any{"key": key.PublicKey()},
		}))
		// Engine native creates the release's namespace for this Secret as an object, and engine kubectl does not.
		constructtest.Must(secret.New(stack, "db", secret.Config{Cluster: in, Namespace: "cache", Data: password}))
		addOwn(stack, "own", cache.Attribute("version"))
		set := manifestset.Config{Cluster: in, Engine: setEngine, Namespace: "shop", Sources: inline(workloads)}
		if afterRelease {
			set.DependsOn = []cdktf.ITerraformDependable{cache}
		}
		_, err := manifestset.New(stack, "shop", set)
		return err
	}
}

func TestASummaryIsTheSameOnEveryEngineAndInAnyGrouping(t *testing.T) {
	native := synthtest.Synth(t, platform(cluster.Native, "", false))
	native.Snapshot()
	const ofSet = "---\n# Construct manifestset \"shop\" in main\nengine: "
	for name, c := range map[string]struct {
		fill       func(cdktf.TerraformStack) error
		difference string
	}{
		"regrouped":  {platform(cluster.Native, "", true), ""},
		"kubectl":    {platform(cluster.Kubectl, "", false), "engine: kubectl\n"},
		"helm":       {platform(cluster.Native, manifestset.Helm, false), ofSet + "helm\n"},
		"kubernetes": {platform(cluster.Native, manifestset.Kubernetes, true), ofSet + "kubernetes\n"},
	} {
		t.Run(name, func(t *testing.T) {
			other := synthtest.Synth(t, c.fill)
			if other.YAML() == native.YAML() {
				t.Fatal("the Terraform is the same too, which proves nothing")
			}
			testkit.Contains(t, other.Summary(), c.difference)
			testkit.Equal(t, strings.Replace(other.Summary(), c.difference, "", 1), native.Summary())
		})
	}
}

func TestASummaryHoldsNoSecretValuesAndNoPlumbing(t *testing.T) {
	unwanted := regexp.MustCompile(`hunter2|aHVudGVyMg|NDcxMQ|sha256|_[0-9a-f]{6}|fluxstack_|requestedAt|removed|provider`)
	for _, engine := range []cluster.Engine{cluster.Native, cluster.Kubectl} {
		summary := synthtest.Synth(t, platform(engine, "", true)).Summary()
		testkit.Equal(t, unwanted.FindAllString(summary, -1), nil)
		testkit.Contains(t, summary, "password: (secret)", "pin: (secret)\n  user: (secret)")
	}
}

func TestASummaryShowsAChangeToALocalChart(t *testing.T) {
	chart := t.TempDir()
	testkit.OK(t, os.CopyFS(chart, os.DirFS("testdata/chart")))
	summary := func() string {
		return constructtest.Of(helmrelease.New).Synth(t, helmrelease.Config{Chart: chart}).Summary()
	}
	before := summary()
	testkit.Write(t, filepath.Join(chart, "values.yaml"), "replicas: 2\n")
	if summary() == before {
		t.Errorf("the summary is still:\n%s", before)
	}
}

func TestASummaryShowsWhatRestartsAndWhereValuesComeFrom(t *testing.T) {
	summary := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.ClusterOn(stack, cluster.Native)
		constructtest.Must(secret.New(stack, "db", secret.Config{Cluster: in, Data: map[string]value.Value{
			"key": value.Generate(value.Generated{Rotation: "spring"}), "token": value.Env("CI_TOKEN"),
		}}))
		set := manifestset.Config{Cluster: in, Sources: inline(workloads), RestartOnChange: true}
		_, err := manifestset.New(stack, "shop", set)
		return err
	}).Summary()
	testkit.Contains(t, summary, "web in main\n# restartOnChange: true",
		"key: generate 32 characters, rotation spring", "token: env CI_TOKEN")
	testkit.Equal(t, strings.Count(summary, "restartOnChange"), 1)
}

// helmProvider has as much of a binding as a cluster asks for.
type helmProvider struct {
	cdktf.TerraformProvider
	stack cdktf.TerraformStack
}

func (helmProvider) TerraformResourceType() *string     { return new("helm") }
func (helmProvider) Alias() *string                     { return new("mine") }
func (p helmProvider) CdktfStack() cdktf.TerraformStack { return p.stack }

func TestASummaryShowsWhichClusterEachObjectGoesTo(t *testing.T) {
	synthtest.Snapshot(t, func(stack cdktf.TerraformStack) error {
		url, slower := variable(stack, "url"), map[string]map[string]any{"helm": {"qps": 5}}
		for name, config := range map[string]cluster.Config{
			"current": {CurrentContext: true, Engine: cluster.Kubectl, RecordNamespace: "records"},
			"eks":     {EKS: &cluster.EKS{Name: "prod", Region: "eu-west-1"}},
			"file":    {Kubeconfig: "kube/config", Context: "edge", Overrides: slower},
			"host":    {Host: url, Token: value.Variable("token"), ServerName: "api", ProxyURL: "http://proxy"},
			"inside":  {InCluster: true},
			"own":     {Context: "own", Providers: []cdktf.TerraformProvider{helmProvider{stack: stack}}},
		} {
			in := constructtest.Must(cluster.New(stack, name, config))
			constructtest.Must(secret.New(stack, "in-"+name, secret.Config{Cluster: in, Name: "db", Data: password}))
		}
		return nil
	})
}

func TestASummaryShowsWhatIsKeptAndWhatIsTornDown(t *testing.T) {
	synthtest.Snapshot(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		// The Namespace that Flux would make gives way to the set's, and so do its settings.
		constructtest.Must(flux.New(stack, "flux", flux.Config{
			Cluster: in, URL: "https://git.example.com/fleet", Release: helmrelease.Config{Namespace: "shop"},
		}))
		constructtest.Must(secret.New(stack, "env", secret.Config{Cluster: in, MapVariable: "env"}))
		_, err := manifestset.New(stack, "shop", manifestset.Config{
			Cluster: in, Namespace: "shop", Sources: inline(workloads), Teardown: true, TakeOver: []string{"module.shop"},
			Rules: []manifestset.Rule{
				{Match: manifestset.Selector{Kind: "ConfigMap"}, Keep: true, Replace: true},
				{Match: manifestset.Selector{Kind: "Deployment"}, Wait: new(false)},
			},
		})
		return err
	})
}

func TestASummaryShowsAReleasesSettingsAndMergedValues(t *testing.T) {
	file := filepath.Join(t.TempDir(), "values.yaml")
	testkit.Write(t, file, "image: {tag: b, pull: always}\nprobe: null")
	synthtest.Snapshot(t, func(stack cdktf.TerraformStack) error {
		replicas := cdktf.NewTerraformVariable(stack, new("replicas"), &cdktf.TerraformVariableConfig{Type: new("number")})
		return constructtest.Of(helmrelease.New).Fill(helmrelease.Config{
			Repository: "https://charts.example.com", Chart: "web", Version: "1.2.3", TakeOver: "helm_release.old",
			Defaults:    map[string]any{"image": map[string]any{"name": "web", "tag": "a", "pull": "never"}, "probe": true},
			ValuesFiles: []string{file},
			Values: map[string]any{
				"image": map[string]any{"tag": "c"}, "replicas": replicas.NumberValue(),
				"host": "web." + variable(stack, "domain"),
			},
			SecretValues: password, LeaveFields: map[string][]string{"Deployment": {"spec.replicas"}},
			CreateNamespace: new(false), Wait: new(false), Hooks: new(false), Atomic: true, Timeout: time.Minute,
			Overrides: map[string]map[string]any{"helm_release": {"lifecycle": map[string]any{"prevent_destroy": true}}},
		})(stack)
	})
}

func TestASummaryShowsWhetherAKeyCanPush(t *testing.T) {
	const github = "git@github.com:acme/fleet.git"
	for want, config := range map[string]deploykey.Config{
		"push: false\nregister: github\nrepository: acme/fleet\n": {URL: github},
		"push: true\nregister: github\n":                          {URL: github, Push: true},
		"algorithm: rsa\n":                                        {URL: github, Algorithm: deploykey.RSA},
		"expiresInDays: 30\n":                                     {URL: repository, ExpiresInDays: 30},
		"register: none\n":                                        {URL: repository, Register: deploykey.None},
		"push: true\nregister: gitlab\n": {
			URL: repository, Overrides: map[string]map[string]any{"gitlab_deploy_key": {"can_push": true}},
		},
	} {
		testkit.Contains(t, constructtest.Of(deploykey.New).Synth(t, config).Summary(), want)
	}
}

type bucket struct {
	tf.Meta
	Name     string `json:"name"`
	Password string `json:"password_wo"`
}

func (*bucket) Type() string { return "storage_bucket" }

type storage struct{ kit.Construct }

func TestASummaryShowsWhatAnyConstructDeclares(t *testing.T) {
	synthtest.Snapshot(t, func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		constructtest.Must(secret.New(stack, "rancher", secret.Config{
			Data:                     map[string]value.Value{"user": value.Text("hunter2"), "token": value.Variable("token")},
			RancherWithValuesInState: &secret.Rancher{APIURL: "https://rancher.example.com", ClusterID: "c-1"},
		}))
		region := variable(stack, "region")
		name := *cdktf.Token_AsString(cdktf.Fn_Lookup(map[string]any{"north": "logs"}, &region, nil), nil)
		return kit.Build(&storage{}, stack, "logs", kit.Spec{Kind: "storage", Cluster: in}, func(b *kit.Builder) {
			made := b.AddResource("logs", &bucket{Name: name, Password: "hunter2"})
			b.AddOutput("bucket", tf.Output{Value: made.Ref("id"), Description: "The bucket"})
			b.AddFile("policy.json", []byte("{}"))
			b.AddSecretFile("password.txt", []byte("hunter2"))
			b.AddResource("key", &tf.Secret{
				Metadata: tf.Metadata{Name: "key", Namespace: "logs"}, Text: map[string]string{"key": "hunter2"},
			})
			chart := b.AddChart("agent", map[string]string{"templates/NOTES.txt": "Ready."})
			b.SetRelease(apply.Release{Resource: b.AddResource("agent", &tf.HelmRelease{
				Name: "agent", Namespace: "logs", Chart: chart, Values: []string{"level: info"},
			})})
		})
	})
}

func TestASummaryShowsYourOwnTerraform(t *testing.T) {
	t.Run("beside ours", func(t *testing.T) {
		synthtest.Snapshot(t, func(stack cdktf.TerraformStack) error {
			cache := constructtest.Must(helmrelease.New(stack, "cache", helmrelease.Config{
				Cluster: constructtest.Cluster(stack), Chart: "oci://registry.example.com/cache", Version: "1.0.0",
			}))
			own := addOwn(stack, "own", variable(stack, "region"))
			own.SetDependsOn(&[]*string{cache.Fqn()})
			cdktf.NewTerraformHclModule(stack, new("db"), &cdktf.TerraformHclModuleConfig{Source: new("acme/db/aws")})
			cdktf.NewTerraformLocal(stack, new("tier"), "gold")
			cdktf.NewTerraformOutput(stack, new("version"), &cdktf.TerraformOutputConfig{Value: cache.Attribute("version")})
			cdktf.NewTerraformAsset(stack, new("chart"), &cdktf.TerraformAssetConfig{
				Path: new(constructtest.Must(filepath.Abs("testdata/chart/Chart.yaml"))),
			})
			stack.AddOverride(new("provider.helm.debug"), true)
			stack.AddOverride(new("removed"), map[string]any{"from": "terraform_data.old"})
			release := kube.HelmRelease.Named("default", "cache").Label("main")
			stack.AddOverride(new("resource.helm_release."+release+".version"), "2.0.0")
			return nil
		})
	})
	t.Run("alone", func(t *testing.T) {
		built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
			addOwn(stack, "own_abcdef", "a")
			return nil
		})
		testkit.Contains(t, built.Summary(), "# Terraform\nresource:\n  terraform_data:\n    own_abcdef:\n      input: a\n")
	})
}
