package cdk

import (
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/internal/plan"
)

// linkStacks lets objects move between the stacks that cdktf's AddDependency has ordered.
func (a *appState) linkStacks() {
	a.linkedCount = len(a.stacks)
	models := map[constructs.Node]*plan.Stack{}
	var visit func(stack cdktf.TerraformStack) *plan.Stack
	visit = func(stack cdktf.TerraformStack) *plan.Stack {
		key := stack.Node()
		if models[key] != nil {
			return models[key]
		}
		// A stack with none of our constructs still joins those on either side of it.
		models[key] = &plan.Stack{}
		if states[key] != nil {
			models[key] = states[key].model
		}
		for _, first := range *stack.Dependencies() {
			plan.Link(models[key], visit(first))
		}
		return models[key]
	}
	for _, state := range a.stacks {
		visit(state.stack)
	}
}
