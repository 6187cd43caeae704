package reconcile

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// ReleaseInputs is what Terraform works out for a release.
type ReleaseInputs struct {
	Inputs
	// Settings holds the arguments of the helm_release. It is nil while any is unknown.
	Settings kube.Map
}

func (in ReleaseInputs) digest() string {
	encoded, _ := json.Marshal([]any{in.Settings, in.SecretNames()}) // it was decoded from Terraform's values
	return wire.Digest(encoded)[:16]
}

// SecretNames lists the names of a release's secret values.
func (in Inputs) SecretNames() []string {
	secret := in.Secrets[wire.SecretValues]
	return desired{secret: &secret}.secretKeys()
}

// staleSecrets lists the secret values that a revision is not known to have.
func (in Inputs) staleSecrets(content helmstore.Content) []string {
	return slices.DeleteFunc(in.SecretNames(), func(name string) bool {
		declared, known := in.Secrets[wire.SecretValues].Data[name]
		stored, isText := content.Map.Map("config").Get(wire.ValuePath(name)...).(string)
		return known && isText && declared == base64.StdEncoding.EncodeToString([]byte(stored))
	})
}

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

// conceal takes from a revision that was never checked what the helm provider is about to copy into state and the plan.
// It is the one write that a plan makes.
func conceal(ctx context.Context, client *api.Client, last helmstore.Revision, was Preparation) error {
	isOurs := last.Labels[ownerLabel] == markLabel(was.Mark) || markedBy(last) == "" && isTerraforms(last)
	if !isOurs || !last.Succeeded() && last.Status() != helmstore.Failed && !isTerraforms(last) {
		return nil
	}
	content, err := contentOf(ctx, client, last)
	switch {
	case err != nil:
		return err
	case was.ExposedAfter > 0 && last.Number() > was.ExposedAfter && content.Get("config") != nil:
		return last.Store(ctx, client, content.Without("config").Without("info", "notes"))
	case content.String("info", "notes") == "":
		return nil
	}
	// A login that may only read must still be able to plan.
	if err := last.Store(ctx, client, content.Without("info", "notes")); !apierrors.IsForbidden(err) {
		return err
	}
	return nil
}

func editContent(ctx context.Context, client *api.Client, revision helmstore.Revision, edit func(helmstore.Content) kube.Map) error {
	content, err := contentOf(ctx, client, revision)
	if err != nil {
		return err
	}
	return revision.Store(ctx, client, edit(content))
}

// Intent is what a plan says of a release.
type Intent struct {
	// Upgrades says that Helm is to install or upgrade it.
	Upgrades bool
	// StaleSecrets names the secret values that change.
	StaleSecrets []string
}

// PlanRelease refuses what Helm may not do. was is nil for a release that is new to this resource.
func (s *Session) PlanRelease(ctx context.Context, release string, was *Preparation, inputs ReleaseInputs) (Intent, []Failure) {
	if _, err := s.reach(ctx, 0); err != nil && (!s.CanConnect() || was == nil && !api.IsAnswer(err)) {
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
	return markedBy(last) == "" && isTerraforms(last) && last.Status() == helmstore.Deployed
}

// isOursToTake reports whether a release that exists may be upgraded, even if no helm_release in state stands for it.
func (s *Session) isOursToTake(release string, history helmstore.History, was *Preparation, mark string) bool {
	last := history.Last()
	isHandedOver := s.isNeighbours(last) && !s.claims.otherStacks.ids[wire.ReleaseID(release).Key()]
	isClaimed := was != nil && was.Claimed && markedBy(last) == "" && slices.ContainsFunc(history, isTerraforms)
	return isMarked(history, mark) || isHandedOver || isClaimed || s.file.Releases[release].Adopt
}

func (s *Session) refuseForeign(ctx context.Context, client *api.Client, release string, history helmstore.History, was *Preparation, inputs ReleaseInputs) error {
	if len(history) == 0 || isMarked(history, inputs.Owner) {
		return nil
	}
	last, declared := history.Last(), s.file.Releases[release]
	// If state lacks a release that some Terraform made, Helm refuses to install it again.
	// It does replace one that has failed, so that must be one that this resource has seen before.
	isSafeToTry := slices.ContainsFunc(history, isTerraforms) && (was != nil || last.Status() == helmstore.Deployed)
	mayBeInState := markedBy(last) == "" && (declared.TakesOver || isSafeToTry)
	if !mayBeInState && !s.isOursToTake(release, history, was, inputs.Owner) {
		return notOursError(last, "To take it over, set adopt: true. Otherwise give this release another name, or check the cluster.")
	}
	if !declared.Adopt || inputs.Settings == nil || hasValues(inputs) {
		return nil
	}
	// The helm provider would keep the old values, as "helm upgrade" does when it is given none.
	content, err := contentOf(ctx, client, last)
	if err == nil && len(content.Map.Map("config")) > 0 {
		id := wire.ReleaseID(release)
		err = fmt.Errorf("has values, and this stack gives it none\nSave them, and list the file under valuesFiles:\n"+
			"  helm get values %s --namespace %s --output yaml > values.yaml", id.Name, id.Namespace)
	}
	return err
}

func hasValues(inputs ReleaseInputs) bool {
	// A local chart's digest is a comment among the values.
	isData := func(document string) bool { return document != "" && document[0] != '#' }
	return slices.ContainsFunc(inputs.Settings.Strings("values"), isData) || inputs.SecretNames() != nil || inputs.Settings["set"] != nil
}

func notOursError(last helmstore.Revision, advice string) error {
	owner := "was not installed by this stack"
	if stack := markedBy(last); stack != "" {
		owner = "belongs to another stack, named " + stack
	}
	return errors.New(owner + "\nNothing was changed. " + advice)
}

// PrepareRelease does what must come before Helm installs or upgrades a release. Without upgrades, it leaves the
// revision as the helm_release already has it.
func (s *Session) PrepareRelease(ctx context.Context, release string, was *Preparation, inputs ReleaseInputs, upgrades bool) (Preparation, []Failure) {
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
	body := kube.Map{"apiVersion": "v1", "kind": kube.Namespace.Kind}.With(name, "metadata", "name").With(name, "metadata", "labels", "name")
	_, err := persistently(ctx, 0, func() (*api.Object, error) { return client.Create(ctx, coreRef(kube.Namespace, "", name), body) })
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
		return fmt.Errorf("someone else's Helm is at work on it (%s)\nApply again when that has ended, or after %s.", last.Status(), patience) //nolint:staticcheck // lines after the first are sentences
	}
	return editContent(ctx, client, last, func(content helmstore.Content) kube.Map {
		return content.With(helmstore.Failed, "info", "status").With("Interrupted while "+last.Status(), "info", "description")
	})
}

// Disown takes our labels off a release that is still there once its helm_release has gone, unless it is on its way to
// another stack. It removes one whose install failed.
func (s *Session) Disown(ctx context.Context, release string, was Preparation) []Failure {
	client, history, err := s.history(ctx, release)
	isFailedInstall := was.Claimed && len(history) > 0 && !hasSucceeded(history) && markedBy(history.Last()) == "" && isTerraforms(history.Last())
	if isFailedInstall && !s.isDeclaredElsewhere(release) {
		return s.removeFailedInstall(ctx, client, history)
	}
	if err == nil && isMarked(history, was.Mark) && !s.claims.otherStacks.ids[wire.ReleaseID(release).Key()] {
		err = history.Last().Label(ctx, client, map[string]string{ownerLabel: "", checkedLabel: "", digestLabel: ""})
	}
	return s.releaseFailure(release, err)
}
