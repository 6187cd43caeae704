// Package helmchart checks how a config names a chart, and reads a local one and values files. It serves both releases
// and charts that are rendered at synthesis.
package helmchart

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/safeurl"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Reference names a chart, with the fields of a release's config.
type Reference struct{ Repository, Chart, Version string }

// IsLocal reports whether Chart is the path of a folder or archive.
func (r Reference) IsLocal() bool {
	return r.Repository == "" && !r.inRegistry() && !kit.IsURL(r.Chart)
}

func (r Reference) inRegistry() bool { return strings.HasPrefix(r.Chart, "oci://") }

const holdsCredentials = "holds credentials, which would land in state and in plans; leave out all up to the @, " +
	"and log in with `helm registry login`, or with `helm repo add NAME` and repository: alias:NAME"

// Check returns what is wrong, under the fields repository, chart and version.
func (r Reference) Check() (problems problem.List) {
	if safeurl.HoldsCredentials(r.Chart) {
		problems.Field("chart", holdsCredentials)
	}
	if safeurl.HoldsCredentials(r.Repository) {
		problems.Field("repository", holdsCredentials)
	}
	alias, isAlias := strings.CutPrefix(r.Repository, "alias:")
	switch {
	case problems != nil:
		// The other checks quote what they refuse.
	case r.Chart == "":
		problems.Required("chart", r.Chart)
	case r.Repository != "" && (r.inRegistry() || kit.IsURL(r.Chart) || strings.HasPrefix(r.Chart, ".")):
		problems.Field("repository", "does not go with a chart that is a URL or a path")
	case isAlias && (alias == "" || strings.Contains(alias+r.Chart, "/")):
		problems.Field("repository", "alias: takes the name given to `helm repo add`, and chart a name in that repository")
	case r.Repository != "" && !isAlias && !mayBeURL(r.Repository):
		problems.Field("repository", "%q is not a URL; "+
			"give the URL or, if it needs the login from `helm repo add`, alias:%[1]s", r.Repository)
	case r.Repository != "" || r.inRegistry():
		// Helm takes anything less, such as 1.2, for a range.
		_, err := semver.StrictNewVersion(strings.TrimPrefix(r.Version, "v"))
		if err != nil && !expr.Deferred(r.Version) {
			problems.Field("version", "must be one exact version, such as 1.2.3, so that each apply installs the same chart")
		}
	}
	return problems
}

func mayBeURL(text string) bool { return strings.Contains(text, "://") || expr.Deferred(text) }

// CheckName checks the name of a release.
func CheckName(name string) error {
	if err := kube.CheckName(name); err != nil {
		return err
	}
	if len(name) > apply.MaxReleaseName {
		return fmt.Errorf("%q is longer than Helm's limit of %d", name, apply.MaxReleaseName)
	}
	return nil
}
