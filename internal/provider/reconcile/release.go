package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
)

// The helm provider installs, upgrades and uninstalls a release. One resource of ours prepares the way, and another
// checks the result. What they know of a release stands in labels on its last revision, so that it holds whatever
// became of Terraform's state.
const (
	// ownerLabel is the mark of the stack that has the release.
	ownerLabel = stackAnnotation
	// checkedLabel is the number of the revision that the stack last made and checked.
	checkedLabel = "fluxstack/revision"
	// digestLabel is that of the declaration at the time.
	digestLabel = "fluxstack/digest"
)

// releaseVersion is the apiVersion of a release's entry in the inventory. No server has it.
const releaseVersion = "helm.sh/v3"

func readHistory(ctx context.Context, client *api.Client, release string) (helmstore.History, error) {
	return patiently(ctx, func() (helmstore.History, error) { return helmstore.Read(ctx, client, release) })
}

func (s *Session) history(ctx context.Context, release string) (*api.Client, helmstore.History, error) {
	client, err := s.reach(ctx, readPatience)
	if err != nil {
		return nil, nil, err
	}
	history, err := readHistory(ctx, client, release)
	return client, history, err
}

// releaseFailure is nil for no error.
func (s *Session) releaseFailure(release string, err error) []Failure {
	if err == nil {
		return nil
	}
	failure := Failure{Key: "Helm release " + release, Err: err}
	if declared := s.file.Releases[release]; declared != nil {
		failure.Position = declared.Position
	}
	return []Failure{failure}
}

// unsettled says why a release must be upgraded although its declaration is the same, if it must.
func unsettled(history helmstore.History) string {
	if len(history) == 0 {
		return "is not installed"
	}
	switch last := history.Last(); {
	case last.Status() != helmstore.Deployed:
		return fmt.Sprintf("revision %d is %s", last.Number(), last.Status())
	case last.Labels[checkedLabel] == strconv.Itoa(last.Number()):
		return ""
	case !isTerraforms(last):
		return fmt.Sprintf("revision %d was made outside Terraform", last.Number())
	}
	return "the last apply did not finish"
}

// heirs lists the declared releases, but for one, that are about to be installed or to get another chart or values.
// Any of them may turn out to hold an object that something else is dropping.
func (s *Session) heirs(ctx context.Context, client *api.Client, except string) ([]string, error) {
	releases := slices.Sorted(maps.Keys(s.file.Releases))
	releases = slices.DeleteFunc(releases, func(release string) bool { return release == except })
	errs := make([]error, len(releases))
	each(len(releases), func(i int) {
		var history helmstore.History
		history, errs[i] = readHistory(ctx, client, releases[i])
		if len(history) > 0 && history.Last().Labels[digestLabel] == s.file.Releases[releases[i]].Digest {
			releases[i] = ""
		}
	})
	return slices.DeleteFunc(releases, func(release string) bool { return release == "" }), cmp.Or(errs...)
}
