package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/fluxstack/fluxstack/internal/provider/reconcile"
)

var slotType = types.ObjectType{AttrTypes: map[string]attr.Type{"json": types.StringType, "sensitive": types.BoolType}}

// inputTypes is one write-only attribute, so that a plan spends at most one line on it.
var inputTypes = map[string]attr.Type{
	"owner":   types.StringType,
	"cluster": types.StringType,
	"values":  types.MapType{ElemType: types.ListType{ElemType: slotType}},
	"secrets": types.MapType{ElemType: types.MapType{ElemType: types.StringType}},
	// An item is unknown while a resource that comes before the group is changing.
	"after": types.ListType{ElemType: types.BoolType},
}

type givenInputs struct {
	Owner   types.String           `tfsdk:"owner"`
	Cluster types.String           `tfsdk:"cluster"`
	Values  map[string][]givenSlot `tfsdk:"values"`
	Secrets map[string]types.Map   `tfsdk:"secrets"`
	After   []types.Bool           `tfsdk:"after"`
}

type givenSlot struct {
	JSON      types.String `tfsdk:"json"`
	Sensitive types.Bool   `tfsdk:"sensitive"`
}

func readInputs(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) reconcile.Inputs {
	var given givenInputs
	diags.Append(config.GetAttribute(ctx, path.Root("inputs"), &given)...)
	inputs := reconcile.Inputs{
		Owner: given.Owner.ValueString(), Values: map[string][]reconcile.Value{}, Secrets: map[string]reconcile.Secret{},
		Cluster: given.Cluster.ValueString(), Unsettled: slices.ContainsFunc(given.After, types.Bool.IsUnknown),
	}
	for key, slots := range given.Values {
		for _, slot := range slots {
			if slot.JSON.IsNull() {
				diags.AddError(key+": holds an ephemeral value",
					"It would land in state. Only a Secret's values may be ephemeral.")
			}
			if slot.JSON.ValueString() == "null" {
				diags.AddError(key+": holds a value that is null", "Give the variable or the attribute a value.")
			}
			inputs.Values[key] = append(inputs.Values[key], reconcile.Value{
				JSON: slot.JSON.ValueString(), Sensitive: slot.Sensitive.ValueBool(),
				Unknown: slot.JSON.IsUnknown() || slot.Sensitive.IsUnknown(),
			})
		}
	}
	for key, values := range given.Secrets {
		inputs.Secrets[key] = readSecret(key, values, diags)
	}
	return inputs
}

func readSecret(key string, values types.Map, diags *diag.Diagnostics) reconcile.Secret {
	if values.IsUnknown() {
		return reconcile.Secret{}
	}
	secret := reconcile.Secret{Data: map[string]string{}}
	for name, value := range values.Elements() {
		switch text, _ := value.(types.String); {
		case text.IsUnknown():
			secret.Unknown = append(secret.Unknown, name)
		case text.IsNull():
			diags.AddError(fmt.Sprintf("%s: the value of %s is null", key, name),
				"Give the variable or the attribute a value.")
		default:
			// The server takes base64 in lines, and returns it in one.
			secret.Data[name] = lineEnds.Replace(text.ValueString())
		}
	}
	return secret
}

var lineEnds = strings.NewReplacer("\r", "", "\n", "")
