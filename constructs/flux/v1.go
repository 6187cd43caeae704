package flux

import (
	"cmp"
	"strings"
	"time"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/giturl"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
)

// V1Config describes Flux v1, which is at its end of life.
type V1Config struct {
	// Cluster is where Flux goes.
	Cluster *cluster.Cluster `json:"-"`
	// URL is the repository's SSH clone URL.
	URL string `json:"url"`
	// Branch defaults to main.
	Branch string `json:"branch"`
	// Path is the folder to apply, or several with commas between them. The default is the root.
	Path string `json:"path"`
	// Interval is how often to look for changes. The default is 5m.
	Interval time.Duration `json:"interval"`
	// GarbageCollection deletes what is removed from the repository. By default nothing is.
	GarbageCollection bool `json:"garbageCollection"`
	// DeployKey is the key. Unless it may push, Flux runs read-only.
	DeployKey deploykey.Config `json:"deployKey"`
	// Release is the Helm release. The default is the published flux chart, as flux in the namespace flux.
	Release helmrelease.Config `json:"release"`
	// Uninstall removes Flux from a stack that stays. After that apply, delete the config.
	Uninstall bool `json:"uninstall"`

	// DependsOn comes before the release.
	DependsOn []cdktf.ITerraformDependable `json:"-"`
}

// NewV1 adds Flux v1. It reports no sync status, so the apply ends when its pod is ready.
func NewV1(scope constructs.Construct, id string, config V1Config) (*Flux, error) {
	installed := &Flux{Namespace: cmp.Or(config.Release.Namespace, "flux")}
	spec := kit.Spec{Kind: "flux", Config: &config, Cluster: config.Cluster, Uninstall: config.Uninstall}
	if err := kit.Build(installed, scope, id, spec, func(b *kit.Builder) { installed.declareV1(b, config) }); err != nil {
		return nil, err
	}
	return installed, nil
}

func (f *Flux) declareV1(b *kit.Builder, config V1Config) {
	b.WaitFor(config.DependsOn...)
	url, ok := parseURL(b, "url", config.URL)
	if !ok || config.Cluster == nil {
		return
	}
	place := home{Builder: b, cluster: config.Cluster, namespace: f.Namespace, dependsOn: config.DependsOn}
	keyConfig := config.DeployKey
	if keyConfig.Register == deploykey.None || !keyConfig.PrivateKey.IsZero() {
		// With a key that the user registers, push is for the daemon alone.
		keyConfig.Push = false
	}
	key := place.addDeployKey("", "flux-ssh", keyConfig, url)
	if key == nil {
		return
	}
	f.DeployKeys = map[string]*deploykey.DeployKey{MainName: key}
	release := config.Release.WithChart("https://charts.fluxcd.io", "flux", "1.13.3")
	release.Defaults = jsondata.Merge(v1Values(b, config, url, key), release.Defaults)
	// The key has waited for the rest.
	place.dependsOn = []cdktf.ITerraformDependable{key}
	place.addRelease(release, false)
}

func v1Values(b *kit.Builder, config V1Config, url giturl.URL, key *deploykey.DeployKey) map[string]any {
	interval := cmp.Or(b.Duration("interval", config.Interval), 5*time.Minute)
	return map[string]any{
		"git": map[string]any{
			"url": url.String(), "branch": cmp.Or(config.Branch, "main"), "path": v1Paths(b, config.Path),
			"secretName": key.SecretName, "readonly": !config.DeployKey.Push, "pollInterval": interval.String(),
		},
		"ssh":                   map[string]any{"known_hosts": key.KnownHosts},
		"syncGarbageCollection": map[string]any{"enabled": config.GarbageCollection},
		// Flux v1 reads its key once, so a new key needs a new pod.
		"annotations": map[string]any{"fluxstack/deploy-key": key.Fingerprint},
	}
}

// v1Paths drops each folder's leading slash, on which the daemon exits.
func v1Paths(b *kit.Builder, list string) string {
	folders := strings.Split(list, ",")
	for i, folder := range folders {
		folders[i] = folderInRepository(b, "path", folder)
	}
	return strings.Join(folders, ",")
}
