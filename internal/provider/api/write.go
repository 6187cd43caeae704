package api

import (
	"context"
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

var dryRun = []string{metav1.DryRunAll}

// Apply applies a body server-side, and takes its fields from other managers.
func (c *Client) Apply(ctx context.Context, ref Ref, body kube.Map) (*Object, error) {
	return c.apply(ctx, ref, body, nil)
}

// TryApply returns what Apply would make of the object.
func (c *Client) TryApply(ctx context.Context, ref Ref, body kube.Map) (*Object, error) {
	return c.apply(ctx, ref, body, dryRun)
}

func (c *Client) apply(ctx context.Context, ref Ref, body kube.Map, dryRun []string) (*Object, error) {
	options := metav1.PatchOptions{FieldManager: FieldManager, Force: new(true), DryRun: dryRun}
	return on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Object, error) {
		content, err := json.Marshal(at.place(body))
		if err != nil {
			return nil, err
		}
		return c.objects(at).Patch(ctx, ref.Name, types.ApplyPatchType, content, options)
	})
}

// TryCreate reports whether the server would take the body as a new object, were its name free.
func (c *Client) TryCreate(ctx context.Context, ref Ref, body kube.Map) error {
	_, err := c.create(ctx, ref, body, metav1.CreateOptions{DryRun: dryRun, FieldValidation: metav1.FieldValidationStrict})
	// The server looks at the name last.
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// Create makes an object as Helm does, which takes some bodies that server-side apply does not.
func (c *Client) Create(ctx context.Context, ref Ref, body kube.Map) (*Object, error) {
	return c.create(ctx, ref, body, metav1.CreateOptions{})
}

func (c *Client) create(ctx context.Context, ref Ref, body kube.Map, options metav1.CreateOptions) (*Object, error) {
	options.FieldManager = FieldManager
	return on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Object, error) {
		return c.objects(at).Create(ctx, &Object{Object: at.place(body)}, options)
	})
}

// Merge applies a JSON merge patch, in which nil removes a key. With a resourceVersion in it, it fails with a conflict
// if the object has changed since.
func (c *Client) Merge(ctx context.Context, ref Ref, manager string, patch kube.Map) error {
	content, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	ref, err = c.inAnyVersion(ctx, ref)
	if err != nil {
		return err
	}
	_, err = on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Metadata, error) {
		options := metav1.PatchOptions{FieldManager: manager}
		return c.metadataAt(at).Patch(ctx, ref.Name, types.MergePatchType, content, options)
	})
	return err
}

// Mark makes these the labels and annotations that a field manager has on this very object.
func (c *Client) Mark(ctx context.Context, ref Ref, manager string, marks metav1.ObjectMeta) error {
	body, err := json.Marshal(kube.Map{"apiVersion": ref.APIVersion, "kind": ref.Kind, "metadata": marks})
	if err != nil {
		return err
	}
	_, err = c.patch(ctx, ref, types.ApplyPatchType, body, metav1.PatchOptions{FieldManager: manager, Force: new(true)})
	return err
}

// Patch applies a JSON patch.
func (c *Client) Patch(ctx context.Context, ref Ref, patch []byte) (*Object, error) {
	return c.patch(ctx, ref, types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: FieldManager})
}

// TryPatch returns what Patch would make of the object.
func (c *Client) TryPatch(ctx context.Context, ref Ref, patch []byte) (*Object, error) {
	return c.patch(ctx, ref, types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: FieldManager, DryRun: dryRun})
}

func (c *Client) patch(
	ctx context.Context, ref Ref, kind types.PatchType, patch []byte, options metav1.PatchOptions,
) (*Object, error) {
	return on(ctx, c, ref, func(ctx context.Context, at endpoint) (*Object, error) {
		return c.objects(at).Patch(ctx, ref.Name, kind, patch, options)
	})
}

// Delete asks for the deletion of this very object, and not of another with its name.
func (c *Client) Delete(ctx context.Context, ref Ref, uid types.UID) error {
	options := metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: &uid},
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}
	ref, err := c.inAnyVersion(ctx, ref)
	if err == nil {
		_, err = on(ctx, c, ref, func(ctx context.Context, at endpoint) (struct{}, error) {
			return struct{}{}, c.objects(at).Delete(ctx, ref.Name, options)
		})
	}
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) || IsUnknownKind(err) {
		return nil
	}
	return err
}
