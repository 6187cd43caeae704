package delivery

import (
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// The hosts that a source without one stands for.
const (
	terraformRegistry = "registry.terraform.io"
	tofuRegistry      = "registry.opentofu.org"
)

var registries = []string{tofuRegistry, terraformRegistry}

// Stack is a synthesized stack.
type Stack struct {
	// Dir is where Terraform will run it.
	Dir string
	// Terraform is the final terraform block of its JSON.
	Terraform kube.Map
	// Platforms are where it must run besides this machine.
	Platforms []Platform
}

// requirements maps the full address of each required provider to its version constraint.
func (s Stack) requirements(registry string) map[string]string {
	required := s.Terraform.Map("required_providers")
	constraints := map[string]string{}
	for name := range required {
		source := required.String(name, "source")
		if source == "" {
			source = name
		}
		constraints[fullAddress(source, registry)] = required.String(name, "version")
	}
	return constraints
}

func fullAddress(source, registry string) string {
	switch strings.Count(source, "/") {
	case 0:
		return registry + "/hashicorp/" + source
	case 1:
		return registry + "/" + source
	}
	return source
}

func ourAddress(registry string) string { return fullAddress(wire.Source, registry) }

func (s Stack) requiresProvider() bool {
	return slices.ContainsFunc(registries, func(registry string) bool {
		_, required := s.requirements(registry)[ourAddress(registry)]
		return required
	})
}

func (s Stack) platforms(host Platform) []Platform {
	platforms := append([]Platform{host}, s.Platforms...)
	if s.Terraform.Get("cloud") != nil || s.Terraform.Get("backend", "remote") != nil {
		platforms = append(platforms, hcpTerraform)
	}
	slices.Sort(platforms)
	return slices.Compact(platforms)
}
