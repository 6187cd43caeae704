package reconcile

import (
	"context"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// Synthesis cannot always tell that two stacks declare one object, so the object says which hold it. A stack that
// writes its own mark over another's first moves that one to a note. Each takes off its own as it lets go, and only the
// last deletes.

// notePrefix starts the annotation for a stack that holds an object besides the one in stackAnnotation.
const notePrefix = "fluxstack/held-by-"

// notesManager is not our own field manager, whose next apply would remove what it does not declare.
const notesManager = "fluxstack-notes"

// noteFor has a bounded length, which a stack's name has not.
func noteFor(mark string) string { return notePrefix + wire.Digest([]byte(mark))[:8] }

func stackOf(mark string) string {
	name, _, _ := strings.Cut(mark, "/")
	return name
}

// holdersOf lists the marks of the stacks that hold an object.
func holdersOf(live metav1.Object) (marks []string) {
	annotations := live.GetAnnotations()
	for _, name := range slices.Sorted(maps.Keys(annotations)) {
		if name == stackAnnotation || strings.HasPrefix(name, notePrefix) {
			marks = append(marks, annotations[name])
		}
	}
	return marks
}

func (o Owners) holds(live metav1.Object) bool { return slices.Contains(holdersOf(live), o.Stack) }

// otherStack names a stack besides this one that holds an object, if there is one.
func (o Owners) otherStack(live metav1.Object) string {
	for _, mark := range holdersOf(live) {
		if mark != o.Stack {
			return stackOf(mark)
		}
	}
	return ""
}

// notesToTake returns the annotations to set, and with nil those to remove, before the stack's mark goes on an object.
func (a *application) notesToTake(live metav1.Object) kube.Map {
	isAdopted := !a.record.exists() && !Owners{Stack: a.stackMark}.holds(live)
	changes := kube.Map{}
	for _, mark := range holdersOf(live) {
		// A state that was lost would hold the object for ever. Another project's stack of our name comes back for it.
		isFormerSelf := mark == a.record.Owners.Stack || isAdopted && stackOf(mark) == a.file.Stack
		_, isNoted := live.GetAnnotations()[noteFor(mark)]
		switch {
		case mark == a.stackMark:
		case isFormerSelf && isNoted:
			changes[noteFor(mark)] = nil
		case !isFormerSelf && !isNoted:
			changes[noteFor(mark)] = mark
		}
	}
	return changes
}

// noteHolders keeps other stacks' hold on an object that is about to be applied.
func (a *application) noteHolders(ctx context.Context, ref api.Ref) error {
	live, err := persistently(ctx, a.Timeout, func() (*api.Metadata, error) { return a.survey.Metadata(ctx, ref) })
	if err != nil || live == nil || len(a.notesToTake(live)) == 0 {
		return err
	}
	// Another stack may be at it too, so this goes by what the object has just then.
	return persist(ctx, a.Timeout, func() error {
		live, err := a.client.Metadata(ctx, ref)
		if err != nil || live == nil {
			return err
		}
		fields := kube.Map{"resourceVersion": live.ResourceVersion, "annotations": a.notesToTake(live)}
		return a.client.Merge(ctx, ref, notesManager, kube.Map{"metadata": fields})
	})
}

// marksToDrop returns the annotations to remove as the stack lets go of an object.
func (o Owners) marksToDrop(live metav1.Object) kube.Map {
	changes := kube.Map{}
	for _, name := range []string{stackAnnotation, noteFor(o.Stack)} {
		if mark, present := live.GetAnnotations()[name]; present && mark == o.Stack {
			changes[name] = nil
		}
	}
	return changes
}
