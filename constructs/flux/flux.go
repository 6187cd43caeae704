// Package flux takes a cluster from empty to GitOps: it installs Flux, gives it a deploy key, points it at
// a repository, and ends the apply when the first sync is Ready.
package flux

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// Flux is Flux and all that it was told to sync. What depends on it waits for the first sync.
type Flux struct {
	kit.Construct
	constructs.IConstruct
	// Namespace is where Flux runs.
	Namespace string
	// DeployKeys holds the key of each SSH repository, by the repository's name.
	DeployKeys map[string]*deploykey.DeployKey
}

// MainName is the name of the main repository and its Kustomization, as in flux bootstrap.
const MainName = "flux-system"

const defaultTimeout = 5 * time.Minute

// installation is one Flux being built.
type installation struct {
	*kit.Builder
	config    Config
	namespace string
	keys      map[string]*deploykey.DeployKey
	// sources holds the sync object of each repository.
	sources map[string]source
}

// New adds Flux.
func New(scope constructs.Construct, id string, config Config) (*Flux, error) {
	in := &installation{
		config: config, namespace: cmp.Or(config.Release.Namespace, MainName),
		keys: map[string]*deploykey.DeployKey{}, sources: map[string]source{},
	}
	installed := &Flux{Namespace: in.namespace, DeployKeys: in.keys}
	spec := kit.Spec{
		Kind: "flux", Config: &in.config,
		Cluster: config.Cluster, Overrides: config.Overrides, Uninstall: config.Uninstall,
	}
	if err := kit.Build(installed, scope, id, spec, in.declare); err != nil {
		return nil, err
	}
	return installed, nil
}

func (in *installation) declare(b *kit.Builder) {
	in.Builder = b
	// The Secrets of logins need not wait, so the release and the keys are told one by one.
	b.WaitFor(in.config.DependsOn...)
	if in.config.Cluster == nil {
		return
	}
	b.Duration("timeout", in.config.Timeout)
	in.addAdoption()
	in.install()
	in.addSources()
	in.addKustomizations()
}

func (in *installation) home() home {
	return home{Builder: in.Builder, cluster: in.config.Cluster, namespace: in.namespace, dependsOn: in.config.DependsOn}
}

func (c Config) mainRepository() Repository {
	return Repository{
		URL: c.URL, Branch: c.Branch, Tag: c.Tag, Semver: c.Semver, Commit: c.Commit, Interval: c.Interval,
		DeployKey: c.DeployKey, Credentials: c.Credentials, ExistingSecret: c.ExistingSecret, Insecure: c.Insecure,
	}
}

func (in *installation) addSources() {
	config := in.config
	main := config.mainRepository()
	if config.URL != "" || len(config.Repositories) == 0 {
		in.addSource("", MainName, main)
	} else if !reflect.ValueOf(main).IsZero() {
		in.Problems.Field("url", "is required with branch, tag, semver, commit, interval, deployKey, credentials, "+
			"existingSecret or insecure; each of the repositories has its own")
	}
	for _, name := range slices.Sorted(maps.Keys(config.Repositories)) {
		in.addSource("repositories."+name+".", name, config.Repositories[name])
	}
}

func (in *installation) addKustomizations() {
	config := in.config
	kustomizations, fields := map[string]Kustomization{}, map[string]string{}
	for name, kustomization := range config.Kustomizations {
		kustomizations[name] = kustomization
		fields[name] = "kustomizations." + name + "."
	}
	if config.Path != "" || len(kustomizations) == 0 && config.URL != "" {
		if _, taken := kustomizations[MainName]; taken {
			in.Problems.Field("kustomizations."+MainName, "is the name of the one that path makes")
		}
		kustomizations[MainName] = Kustomization{
			Path: config.Path, Prune: config.Prune, Substitute: config.Substitute, SubstituteFrom: config.SubstituteFrom,
		}
	} else if config.Prune != nil || config.Substitute != nil || config.SubstituteFrom != nil {
		in.Problems.Field("path",
			"is required with prune, substitute or substituteFrom, which apply to its Kustomization alone")
	}
	decryption := in.addAgeKey()
	for _, name := range slices.Sorted(maps.Keys(kustomizations)) {
		in.Problems.Add(fields[name], kube.CheckName(name))
		in.addKustomization(fields[name], name, kustomizations, decryption)
	}
}
