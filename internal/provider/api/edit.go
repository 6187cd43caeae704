package api

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// Merge applies a JSON merge patch.
func (c *Client) Merge(ctx context.Context, ref Ref, patch kube.Map) error {
	return c.edit(ctx, ref, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: FieldManager})
}

// Mark makes these the labels and annotations that a field manager has on this very object.
func (c *Client) Mark(ctx context.Context, ref Ref, manager string, marks metav1.ObjectMeta) error {
	body := kube.Map{"apiVersion": ref.APIVersion, "kind": ref.Kind, "metadata": marks}
	return c.edit(ctx, ref, types.ApplyPatchType, body, metav1.PatchOptions{FieldManager: manager, Force: new(true)})
}

func (c *Client) edit(ctx context.Context, ref Ref, kind types.PatchType, patch kube.Map, options metav1.PatchOptions) error {
	content, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	_, err = on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Object, error) {
		return c.objects(at).Patch(ctx, ref.Name, kind, content, options)
	})
	return err
}

// Create makes an object as Helm does, which takes some bodies that server-side apply does not.
func (c *Client) Create(ctx context.Context, ref Ref, body kube.Map) (*Object, error) {
	return on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Object, error) {
		return c.objects(at).Create(ctx, &Object{Object: at.place(body)}, metav1.CreateOptions{FieldManager: FieldManager})
	})
}
