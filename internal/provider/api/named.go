package api

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
)

// Namesakes returns the objects of ref's kind and name in all namespaces.
func (c *Client) Namesakes(ctx context.Context, ref Ref) ([]Object, error) {
	options := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, ref.Name).String()}
	return on(ctx, c, ref, func(ctx context.Context, at endpoint) ([]Object, error) {
		list, err := c.dynamic.Resource(at.resource).List(ctx, options)
		if err != nil {
			return nil, err
		}
		return list.Items, nil
	})
}
