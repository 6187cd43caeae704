package tfdoc

import (
	"fmt"
	"maps"
	"regexp"

	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// AddVariable declares a variable. Of several uses, the most careful counts.
func (d *Document) AddVariable(name string, variable tf.Variable) {
	earlier := d.Variables[name]
	variable.Sensitive = variable.Sensitive || earlier.Sensitive
	variable.NeedsValue = variable.NeedsValue || earlier.NeedsValue
	d.Variables[name] = variable
}

var variableReference = regexp.MustCompile(`\bvar\.([\w-]+)`)

func variablesIn(tree map[string]any) map[string]bool {
	names := map[string]bool{}
	for _, match := range variableReference.FindAllStringSubmatch(marshal(tree, ""), -1) {
		names[match[1]] = true
	}
	return names
}

var notEmpty = map[string]string{
	"string":      `${length(var.%s) > 0}`,
	"map(string)": `${alltrue([for value in values(var.%s) : length(value) > 0])}`,
}

// guardSecretVariables checks that the variables of Secrets are not empty. It also keeps them out of saved plans,
// unless something that is stored reads them too.
func (d *Document) guardSecretVariables(tree map[string]any) {
	if len(d.SecretLocals) == 0 || len(d.Variables) == 0 {
		return
	}
	secrets, otherLocals := map[string]any{}, maps.Clone(at(tree, "locals"))
	for name, isWriteOnly := range d.SecretLocals {
		secrets[name] = otherLocals[name]
		if isWriteOnly {
			delete(otherLocals, name)
		}
	}
	stored := maps.Clone(tree)
	stored["locals"] = otherLocals
	delete(stored, "provider")
	inSecrets, inStored := variablesIn(secrets), variablesIn(stored)
	for name, variable := range d.Variables {
		block := at(tree, "variable", name)
		if inSecrets[name] && !inStored[name] {
			block["ephemeral"] = true
		}
		if condition := notEmpty[variable.Type]; inSecrets[name] && variable.NeedsValue && condition != "" {
			block["validation"] = append(blockList(block["validation"]), map[string]any{
				"condition": fmt.Sprintf(condition, name),
				"error_message": fmt.Sprintf("The variable %s would give a Secret an empty value. "+
					"If that is meant, set allowEmpty: true where it is used.", name),
			})
		}
	}
}
