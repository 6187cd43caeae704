package reconcile

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// Preparation is the state of the resource that comes before a release. Users' state holds it.
type Preparation struct {
	Mark string `json:"mark"`
	// Digest is that of the release's settings.
	Digest string `json:"digest"`
	// Revision is the release's set_wo_revision. Raising it makes an upgrade, and only then are secret values sent.
	Revision int64 `json:"revision,omitempty"`
	// Claimed says that the release is ours, although it may lack our label yet.
	Claimed bool `json:"claimed,omitempty"`
	// Installed says that a helm_release which state has lost is to upgrade the release, and not to install it.
	Installed bool `json:"installed,omitempty"`
	// ExposedAfter is the last of Helm's revisions before the first with secret values, until the helm provider is
	// known to hide the release's values.
	ExposedAfter int `json:"exposedAfter,omitempty"`
	// CRDs holds the records of the chart's crds folders.
	CRDs Records `json:"crds,omitempty"`
	// Due says why the release is to be upgraded, whatever its settings are.
	Due string `json:"due,omitempty"`
}

func hasSucceeded(history helmstore.History) bool {
	return slices.ContainsFunc(history, helmstore.Revision.Succeeded)
}

// RefreshPreparation fails if the cluster cannot be read. That keeps the helm provider from its own refresh, in which
// it would take the release for gone.
func (s *Session) RefreshPreparation(ctx context.Context, release string, was Preparation) (Preparation, []Failure) {
	if !s.CanConnect() {
		was.Due = "could not be checked"
		return was, nil
	}
	client, history, err := s.history(ctx, release)
	if err != nil {
		return was, s.releaseFailure(release, err)
	}
	was.Due = unsettled(history)
	was.Installed = hasSucceeded(history) && (isMarked(history, was.Mark) || was.Claimed)
	if was.Due == "" {
		was.ExposedAfter = 0
		was.Due, err = changedCRD(ctx, client, was.CRDs)
	} else if len(history) > 0 {
		err = conceal(ctx, client, history.Last(), was)
	}
	return was, s.releaseFailure(release, err)
}

// Intent is what a plan says of a release.
type Intent struct {
	// Upgrades says that Helm is to install or upgrade it.
	Upgrades bool
	// StaleSecrets names the secret values that change.
	StaleSecrets []string
}

// PlanRelease refuses what Helm may not do. was is nil for a release that is new to this resource.
func (s *Session) PlanRelease(
	ctx context.Context, release string, was *Preparation, inputs ReleaseInputs,
) (Intent, []Failure) {
	_, err := s.reach(ctx, 0)
	if err != nil && (!s.CanConnect() || was == nil && !api.IsAnswer(err)) {
		// The cluster may be one that this apply makes.
		return Intent{Upgrades: true}, nil
	}
	client, history, err := s.history(ctx, release)
	if err == nil {
		err = s.refuseForeign(ctx, client, release, history, was, inputs)
	}
	if err != nil {
		return Intent{}, s.releaseFailure(release, err)
	}
	intent := Intent{Upgrades: !isCarriedOver(history, was, inputs, s.file.Releases[release])}
	if was != nil {
		intent.Upgrades = was.Due != "" || inputs.Settings == nil || was.Digest != inputs.digest()
	}
	if len(history) > 0 && inputs.SecretNames() != nil {
		content, err := contentOf(ctx, client, history.Last())
		if err != nil {
			return intent, s.releaseFailure(release, err)
		}
		intent.StaleSecrets = inputs.staleSecrets(content)
	}
	intent.Upgrades = intent.Upgrades || len(intent.StaleSecrets) > 0
	if intent.Upgrades {
		err = s.refuseBundleLoss(ctx, client)
	}
	return intent, s.releaseFailure(release, err)
}

// isCarriedOver reports whether a release that is new to this resource is one that state has from before there was
// such a resource, and that needs no upgrade on its account.
func isCarriedOver(history helmstore.History, was *Preparation, inputs ReleaseInputs, declared *wire.Release) bool {
	if was != nil || len(history) == 0 || inputs.SecretNames() != nil || declared.Adopt {
		return false
	}
	last := history.Last()
	return isUnmarkedTerraforms(last) && last.Status() == helmstore.Deployed
}

// PrepareRelease does what must come before Helm installs or upgrades a release. Without upgrades, it leaves the
// revision as the helm_release already has it.
func (s *Session) PrepareRelease(
	ctx context.Context, release string, was *Preparation, inputs ReleaseInputs, upgrades bool,
) (Preparation, []Failure) {
	now := Preparation{Mark: inputs.Owner, Digest: inputs.digest(), Revision: s.FirstRevision(release)}
	if _, err := s.reachPlanned(ctx, inputs.Cluster); err != nil {
		return now, s.releaseFailure(release, err)
	}
	client, history, err := s.history(ctx, release)
	if err == nil {
		err = s.refuseForeign(ctx, client, release, history, was, inputs)
	}
	if err != nil {
		return now, s.releaseFailure(release, err)
	}
	if was != nil {
		now.Revision, now.ExposedAfter = was.Revision, was.ExposedAfter
	}
	if now.Revision == 0 && len(history) > 0 && inputs.SecretNames() != nil {
		now.ExposedAfter = history.Last().Number()
	}
	if upgrades {
		// The time is above whatever an earlier resource gave.
		now.Revision = max(now.Revision+1, time.Now().Unix())
	}
	now.Claimed = len(history) == 0 || s.isOursToTake(release, history, was, inputs.Owner)
	now.Installed = now.Claimed && hasSucceeded(history)
	if len(history) == 0 {
		err = s.ensureNamespace(ctx, client, release)
	} else {
		err = s.prepareUpgrade(ctx, client, history, inputs.Owner)
	}
	var installedAt time.Time
	if err == nil && was == nil && len(history) > 0 {
		installedAt, err = firstDeployed(ctx, client, history.Last())
	}
	if err != nil {
		return now, s.releaseFailure(release, err)
	}
	var failures []Failure
	now.CRDs, failures = s.applyCRDs(ctx, client, release, inputs.Settings, installedAt)
	return now, failures
}

// FirstRevision is the set_wo_revision of a release that has yet to be upgraded on this resource's account.
func (s *Session) FirstRevision(release string) int64 {
	if s.file.Releases[release].HidesValues {
		return 1
	}
	return 0
}

// ensureNamespace stands in for Helm, which fails for a user who may not create a namespace, even one that exists.
func (s *Session) ensureNamespace(ctx context.Context, client *api.Client, release string) error {
	if !s.file.Releases[release].CreateNamespace {
		return nil
	}
	name := wire.ReleaseID(release).Namespace
	ref := coreRef(kube.Namespace, "", name)
	body := kube.Map{"apiVersion": ref.APIVersion, "kind": ref.Kind}.With(name, "metadata", "name")
	body = body.With(name, "metadata", "labels", "name")
	_, err := persistently(ctx, 0, func() (*api.Object, error) { return client.Create(ctx, ref, body) })
	if apierrors.IsAlreadyExists(err) || apierrors.IsForbidden(err) {
		return nil
	}
	return err
}

func (s *Session) prepareUpgrade(ctx context.Context, client *api.Client, history helmstore.History, mark string) error {
	last := history.Last()
	if err := s.unlock(ctx, client, last); err != nil {
		return err
	}
	// Until the result is checked, each plan prepares the release again.
	if err := last.Label(ctx, client, map[string]string{checkedLabel: ""}); err != nil {
		return err
	}
	own, err := s.strikeOthers(ctx, client, history, mark)
	if err != nil {
		return err
	}
	heirs, err := s.heirs(ctx, client, last.Release())
	if err != nil {
		return err
	}
	inFlux, err := isAnyInFlux(ctx, client, own)
	if err != nil {
		return err
	}
	return hold(ctx, client, last.Release(), own, len(heirs) > 0 || inFlux)
}

// unlock ends the operation of a Helm that was killed, which would refuse every later one. The lock on state rules out
// that one of Terraform's is still running.
func (s *Session) unlock(ctx context.Context, client *api.Client, last helmstore.Revision) error {
	if last.Succeeded() || last.Status() == helmstore.Failed {
		return nil
	}
	patience := s.file.Releases[last.Release()].Timeout.Duration()
	if last.Status() != helmstore.Uninstalled && !isTerraforms(last) && time.Since(last.CreationTimestamp.Time) < patience {
		advice := fmt.Sprintf("Apply again when that has ended, or after %s.", patience)
		return fmt.Errorf("someone else's Helm is at work on it (%s)\n%s", last.Status(), advice)
	}
	content, err := contentOf(ctx, client, last)
	if err != nil {
		return err
	}
	failed := content.With(helmstore.Failed, "info", "status")
	return last.Store(ctx, client, failed.With("Interrupted while "+last.Status(), "info", "description"))
}
