package api

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Get returns nil for an object that is absent.
func (c *Client) Get(ctx context.Context, ref Ref) (*Object, error) {
	object, err := on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Object, error) {
		return c.objects(at).Get(ctx, ref.Name, metav1.GetOptions{})
	})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return object, err
}

// List returns the objects of ref's kind and namespace that the options select.
func (c *Client) List(ctx context.Context, ref Ref, options metav1.ListOptions) ([]Object, error) {
	return on(ctx, c, ref, func(ctx context.Context, at endpoint) ([]Object, error) {
		list, err := c.objects(at).List(ctx, options)
		if err != nil {
			return nil, err
		}
		return list.Items, nil
	})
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

// Metadata returns nil for an object that is absent, or whose kind is.
func (c *Client) Metadata(ctx context.Context, ref Ref) (*Metadata, error) {
	var found *Metadata
	ref, err := c.inAnyVersion(ctx, ref)
	if err == nil {
		found, err = on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Metadata, error) {
			return c.metadataAt(at).Get(ctx, ref.Name, metav1.GetOptions{})
		})
	}
	if apierrors.IsNotFound(err) || IsUnknownKind(err) {
		return nil, nil
	}
	return found, err
}

// ListMetadata returns the metadata of the objects of ref's kind and namespace that a label selector matches.
func (c *Client) ListMetadata(ctx context.Context, ref Ref, selector string) ([]Metadata, error) {
	return on(ctx, c, ref, func(ctx context.Context, at endpoint) ([]Metadata, error) {
		list, err := c.metadataAt(at).List(ctx, metav1.ListOptions{LabelSelector: selector})
		if err != nil {
			return nil, err
		}
		return list.Items, nil
	})
}
