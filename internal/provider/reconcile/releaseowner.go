package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// stackLabel spells a stack's name as the start of a label's value.
func stackLabel(stack string) string {
	slug := kube.Slug(stack, '-')
	return strings.Trim(slug[:min(len(slug), 50)], "-")
}

func markLabel(mark string) string {
	stack, random, _ := strings.Cut(mark, "/")
	return stackLabel(stack) + "." + random
}

func isMarked(history helmstore.History, mark string) bool {
	return len(history) > 0 && history.Last().Labels[ownerLabel] == markLabel(mark)
}

// markedBy returns the name of the stack whose mark a revision has, if any.
func markedBy(revision helmstore.Revision) string {
	stack, _, _ := strings.Cut(revision.Labels[ownerLabel], ".")
	return stack
}

// isNeighbours reports whether another stack of the project has the release, and so knows what this one declares.
func (s *Session) isNeighbours(revision helmstore.Revision) bool {
	owner := markedBy(revision)
	return slices.ContainsFunc(s.file.Neighbours, func(stack string) bool { return stackLabel(stack) == owner })
}

func isTerraforms(revision helmstore.Revision) bool {
	return slices.ContainsFunc(revision.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return strings.HasPrefix(entry.Manager, helmManager)
	})
}

// isUnmarkedTerraforms is true of a revision that the helm provider made, and that no stack has labelled yet.
func isUnmarkedTerraforms(revision helmstore.Revision) bool {
	return markedBy(revision) == "" && isTerraforms(revision)
}

// isDeclaredElsewhere reports whether another engine or stack has a release that this engine no longer does.
func (s *Session) isDeclaredElsewhere(release string) bool {
	id := wire.ReleaseID(release).Key()
	return s.file.Releases[release] == nil && (s.claims.otherEngines.ids[id] || s.claims.otherStacks.ids[id])
}

// isOursToTake reports whether a release that exists may be upgraded, even if no helm_release in state stands for it.
func (s *Session) isOursToTake(release string, history helmstore.History, was *Preparation, mark string) bool {
	last := history.Last()
	isHandedOver := s.isNeighbours(last) && !s.claims.otherStacks.ids[wire.ReleaseID(release).Key()]
	isClaimed := was != nil && was.Claimed && markedBy(last) == "" && slices.ContainsFunc(history, isTerraforms)
	return isMarked(history, mark) || isHandedOver || isClaimed || s.file.Releases[release].Adopt
}

func (s *Session) refuseForeign(
	ctx context.Context, client *api.Client, release string, history helmstore.History,
	was *Preparation, inputs ReleaseInputs,
) error {
	if len(history) == 0 || isMarked(history, inputs.Owner) {
		return nil
	}
	last, declared := history.Last(), s.file.Releases[release]
	// If state lacks a release that some Terraform made, Helm refuses to install it again.
	// It does replace one that has failed, so that must be one that this resource has seen before.
	isSafeToTry := slices.ContainsFunc(history, isTerraforms) && (was != nil || last.Status() == helmstore.Deployed)
	mayBeInState := markedBy(last) == "" && (declared.TakesOver || isSafeToTry)
	if !mayBeInState && !s.isOursToTake(release, history, was, inputs.Owner) {
		const advice = "To take it over, set adopt: true. Otherwise give this release another name, or check the cluster."
		return notOursError(last, advice)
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

func notOursError(last helmstore.Revision, advice string) error {
	owner := "was not installed by this stack"
	if stack := markedBy(last); stack != "" {
		owner = "belongs to another stack, named " + stack
	}
	return errors.New(owner + "\nNothing was changed. " + advice)
}

const stateSteps = "To go on without it, " +
	"remove its helm_release, fluxstack_before_release and fluxstack_after_release with terraform state rm."

// RefuseUninstall stops a plan that would uninstall someone else's release of the same name.
func (s *Session) RefuseUninstall(ctx context.Context, release string, was Inspection) []Failure {
	if s.isDeclaredElsewhere(release) || !s.CanConnect() {
		return nil
	}
	_, history, err := s.history(ctx, release)
	if err == nil && len(history) > 0 && !isMarked(history, was.Mark) {
		err = notOursError(history.Last(), "Check that this is the right cluster. "+stateSteps)
	}
	return s.releaseFailure(release, err)
}

// Disown takes our labels off a release that is still there once its helm_release has gone, unless it is on its way to
// another stack. It removes one whose install failed.
func (s *Session) Disown(ctx context.Context, release string, was Preparation) []Failure {
	client, history, err := s.history(ctx, release)
	isFailedInstall := was.Claimed && len(history) > 0 && !hasSucceeded(history) && isUnmarkedTerraforms(history.Last())
	if isFailedInstall && !s.isDeclaredElsewhere(release) {
		return s.removeFailedInstall(ctx, client, history)
	}
	if err == nil && isMarked(history, was.Mark) && !s.claims.otherStacks.ids[wire.ReleaseID(release).Key()] {
		err = history.Last().Label(ctx, client, map[string]string{ownerLabel: "", checkedLabel: "", digestLabel: ""})
	}
	return s.releaseFailure(release, err)
}
