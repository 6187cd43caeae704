package reconcile

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

// An apply merges, and a valid declaration may merge into an invalid object: a port that someone renumbered stands
// beside ours under the same name, or a defaulted rollingUpdate beside the strategy Recreate. A repair first sets the
// smallest part that holds the clash to what is declared.

func isRepairable(err error) bool {
	return apierrors.IsInvalid(err) && isMalformed(err) && immutableFields(err) == ""
}

// tryRepair returns the live object, and what a repair would make of it.
func tryRepair(ctx context.Context, client *api.Client, d desired, rejection error) (live, repaired *api.Object, err error) {
	live, err = client.Get(ctx, refOf(d.Object))
	if err != nil {
		return nil, nil, err
	}
	patch := repairFor(ctx, client, d, live, rejection)
	if patch == nil {
		return nil, nil, rejection
	}
	repaired, err = client.TryPatch(ctx, refOf(d.Object), patch)
	return live, repaired, err
}

type patchOperation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// repairFor returns a JSON patch, or nil if the fault is in the declaration or no part that it declares holds the clash.
func repairFor(ctx context.Context, client *api.Client, d desired, live *api.Object, rejection error) []byte {
	var status apierrors.APIStatus
	spec, err := d.spec()
	if err != nil || live == nil || !errors.As(rejection, &status) || status.Status().Details == nil {
		return nil
	}
	var operations []patchOperation
	for _, cause := range status.Status().Details.Causes {
		steps := partAround(cause.Field, cause.Type == "FieldValueDuplicate")
		declared, isDeclared := spec.Body.Find(strings.Join(steps, "."))
		// A whole spec holds too much that is others'.
		if len(steps) < 2 || !isDeclared || !isSamePart(spec.Body, live.Object, steps) {
			return nil
		}
		operations = append(operations, patchOperation{Op: "add", Path: "/" + strings.Join(steps, "/"), Value: declared})
		if isIndex(steps[len(steps)-1]) {
			operations[len(operations)-1].Op = "replace"
		}
	}
	if operations == nil || tryAfresh(ctx, client, d, refOf(d.Object)) != nil {
		return nil
	}
	patch, _ := json.Marshal(operations) // it was decoded from JSON
	return patch
}

var (
	fieldStep = regexp.MustCompile(`[^.\[\]]+`)
	isIndex   = regexp.MustCompile(`^\d+$`).MatchString
)

// partAround returns the path of what holds a field or, for a duplicate, of its list.
func partAround(field string, isDuplicate bool) []string {
	steps := fieldStep.FindAllString(field, -1)
	steps = steps[:max(len(steps)-1, 0)]
	if isDuplicate && len(steps) > 0 && isIndex(steps[len(steps)-1]) {
		return steps[:len(steps)-1]
	}
	return steps
}

// isSamePart reports whether each list index on a path leads to the item of the same name in both objects.
func isSamePart(declared, live kube.Map, steps []string) bool {
	for i, step := range steps {
		path := strings.Join(append(slices.Clone(steps[:i+1]), "name"), ".")
		ours, _ := declared.Find(path)
		theirs, _ := live.Find(path)
		if isIndex(step) && ours != theirs {
			return false
		}
	}
	return true
}
