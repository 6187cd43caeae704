package api

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// notesManager is not FieldManager, whose next apply would remove what it does not declare.
const notesManager = FieldManager + "-notes"

// Annotate sets annotations, and removes those that are nil. It fails with a conflict if the object has changed.
func (c *Client) Annotate(ctx context.Context, ref Ref, resourceVersion string, changes map[string]any) error {
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"resourceVersion": resourceVersion, "annotations": changes}})
	if err != nil {
		return err
	}
	if ref, err = c.inAnyVersion(ctx, ref); err != nil {
		return err
	}
	_, err = on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Metadata, error) {
		options := metav1.PatchOptions{FieldManager: notesManager}
		return c.metadata.Resource(at.resource).Namespace(at.namespace).Patch(ctx, ref.Name, types.MergePatchType, patch, options)
	})
	return err
}
