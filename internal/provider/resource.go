package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/fluxstack/fluxstack/internal/provider/reconcile"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// configured is the part that all resources share.
type configured struct {
	*run
	typeName string
}

func named(name string) configured { return configured{typeName: wire.Name + "_" + name} }

func (c *configured) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = c.typeName
}

func (c *configured) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	c.run, _ = req.ProviderData.(*run)
}

// private is the part of a resource's state that plans do not print.
type private interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// The keys of private state.
const (
	recordsKey = "records"
	// destroyKey is set by a plan to destroy. Terraform also calls Delete for a tainted or replaced resource, and
	// that must delete nothing.
	destroyKey = "destroy"
)

func readRecords(ctx context.Context, from private, diags *diag.Diagnostics) (records reconcile.Records) {
	content, problems := from.GetKey(ctx, recordsKey)
	diags.Append(problems...)
	if content == nil {
		return nil
	}
	if err := json.Unmarshal(content, &records); err != nil {
		diags.AddError("Cannot read the resource's state", err.Error())
	}
	return records
}

func writeRecords(ctx context.Context, to private, records reconcile.Records, diags *diag.Diagnostics) {
	content, _ := json.Marshal(records) // strings and numbers only
	diags.Append(to.SetKey(ctx, recordsKey, content)...)
	// A destroy that failed must not make a later replacement one.
	diags.Append(to.SetKey(ctx, destroyKey, nil)...)
}

func markDestroy(ctx context.Context, to private, diags *diag.Diagnostics) {
	diags.Append(to.SetKey(ctx, destroyKey, []byte("true"))...)
}

func isDestroy(ctx context.Context, from private) bool {
	mark, _ := from.GetKey(ctx, destroyKey)
	return mark != nil
}

// report gives each failure an error of its own. Objects that fail in the same words share one.
func report(failures []reconcile.Failure, diags *diag.Diagnostics) {
	alike := map[string][]reconcile.Failure{}
	for _, failure := range failures {
		alike[failure.Err.Error()] = append(alike[failure.Err.Error()], failure)
	}
	for _, failure := range failures {
		message := failure.Err.Error()
		if alike[message] == nil {
			continue
		}
		headline, detail, _ := strings.Cut(message, "\n")
		for _, other := range alike[message][1:] {
			detail += fmt.Sprintf("\nThe same for %s", subject(other))
		}
		delete(alike, message)
		diags.AddError(strings.TrimPrefix(subject(failure)+": "+headline, ": "), strings.TrimSpace(detail))
	}
}

// reportError is for an error that concerns no one object, or nil.
func reportError(err error, diags *diag.Diagnostics) {
	if err != nil {
		report([]reconcile.Failure{{Err: err}}, diags)
	}
}

func subject(failure reconcile.Failure) string {
	return strings.TrimPrefix(failure.Position+": "+failure.Key, ": ")
}
