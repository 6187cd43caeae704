package apply

import (
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// Release is a Helm release of somebody's chart.
type Release struct {
	// Resource is its helm_release.
	Resource *tf.Resource
	// Serves reports whether the chart installs a kind. It is nil when that is unknown.
	Serves func(kube.GroupKind) bool
	// SecretValues is a map from each of SecretNames to its value in base64. It is empty with none.
	SecretValues expr.Expr
	SecretNames  []string
	// SecretEnv holds, by name, the secret values that come from the environment. SecretValues lacks those.
	SecretEnv map[string]Env
	// LeaveFields lists, by Kind or Kind/name, the fields that are not put back.
	LeaveFields map[string][]string
	// TakesOver says that state has the release under a hand-written address.
	TakesOver bool
}

// Block returns the arguments of the helm_release.
func (r *Release) Block() *tf.HelmRelease { return r.Resource.Release() }

// ID is the release's namespace and name.
func (r *Release) ID() kube.ID { return kube.HelmRelease.Named(r.Block().Namespace, r.Block().Name) }

const (
	// MaxReleaseName is the longest name that Helm takes.
	MaxReleaseName = 53
	// ChartVersion is the version of every generated chart.
	ChartVersion = "1.0.0"
)

// ReleaseName joins words into a name that Helm takes. A long one ends in a hash, to stay distinct.
func ReleaseName(words ...string) string {
	name := strings.Trim(kube.Slug(strings.Join(words, "-"), '-'), "-")
	if len(name) > MaxReleaseName {
		name = name[:MaxReleaseName-9] + "-" + expr.Digest(name, 8)
	}
	return name
}
