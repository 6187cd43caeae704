package api

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// PatchMetadata merges fields into an object's metadata, as the given field manager. A nil value removes a key.
func (c *Client) PatchMetadata(ctx context.Context, ref Ref, manager string, fields kube.Map) error {
	patch, err := json.Marshal(kube.Map{"metadata": fields})
	if err != nil {
		return err
	}
	if ref, err = c.inAnyVersion(ctx, ref); err != nil {
		return err
	}
	_, err = on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Metadata, error) {
		objects := c.metadata.Resource(at.resource).Namespace(at.namespace)
		return objects.Patch(ctx, ref.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: manager})
	})
	return err
}

// ListEverywhere returns the objects of ref's kind in all namespaces.
func (c *Client) ListEverywhere(ctx context.Context, ref Ref) ([]Object, error) {
	return on(ctx, c, ref, func(ctx context.Context, at endpoint) ([]Object, error) {
		list, err := c.dynamic.Resource(at.resource).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		return list.Items, nil
	})
}
