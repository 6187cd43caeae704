package delivery

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"

	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// cliConfig is what we read of a CLI configuration file. Those are still in the first version of HCL.
type cliConfig struct {
	Installation []map[string][]map[string]any `hcl:"provider_installation"`
}

// method is a block inside provider_installation.
type method struct {
	kind, path       string
	include, exclude []string
}

// installationAdvice is needed because a provider_installation block turns off the look-up in terraform.d.
func installationAdvice() string {
	var advice []string
	for registry, paths := range cliConfigFiles() {
		for _, path := range paths {
			methods, hasBlock := readMethods(path)
			if lines := missingLines(methods, registry); hasBlock && lines != "" {
				lead := "For Terraform to find fluxstack's provider, change provider_installation in " + path + ".\n"
				advice = append(advice, lead+lines)
			}
		}
	}
	slices.Sort(advice)
	return strings.Join(slices.Compact(advice), "")
}

// readMethods leaves it to Terraform to report a file that cannot be read.
func readMethods(path string) (methods []method, hasBlock bool) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, false
	}
	file, err := hcl.ParseBytes(text)
	var config cliConfig
	if err != nil || hcl.DecodeObject(&config, file) != nil {
		return nil, false
	}
	for _, block := range config.Installation {
		for kind, bodies := range block {
			for _, body := range bodies {
				path, _ := body["path"].(string)
				include, exclude := texts(body["include"]), texts(body["exclude"])
				methods = append(methods, method{kind: kind, path: path, include: include, exclude: exclude})
			}
		}
	}
	// Decoding loses an empty block.
	blocks, isList := file.Node.(*ast.ObjectList)
	return methods, isList && len(blocks.Filter("provider_installation").Items) > 0
}

func texts(value any) (all []string) {
	list, _ := value.([]any)
	for _, item := range list {
		all = append(all, fmt.Sprint(item))
	}
	return all
}

func missingLines(methods []method, registry string) (lines string) {
	serving := slices.DeleteFunc(methods, func(m method) bool { return !m.serves(registry) })
	if !slices.ContainsFunc(serving, method.readsPlugins) {
		lines += fmt.Sprintf("Add this block to it:\n  filesystem_mirror {\n    path    = %q\n    include = [%q]\n  }\n",
			pluginsDir, wire.Source)
	}
	// Terraform asks every method that serves a provider, and stops if one of them fails.
	for _, remote := range []string{"direct", "network_mirror", "oci_mirror"} {
		if slices.ContainsFunc(serving, func(m method) bool { return m.kind == remote }) {
			lines += fmt.Sprintf("Add this to its %s block, or to the exclude list there:\n    exclude = [%q]\n",
				remote, wire.Source)
		}
	}
	return lines
}

func (m method) readsPlugins() bool {
	return m.kind == "filesystem_mirror" && filepath.ToSlash(filepath.Clean(m.path)) == pluginsDir
}

func (m method) serves(registry string) bool {
	ours := strings.Split(ourAddress(registry), "/")
	matches := func(pattern string) bool {
		parts := strings.Split(fullAddress(pattern, registry), "/")
		fits := func(part, our string) bool { return part == "*" || strings.EqualFold(part, our) }
		return slices.EqualFunc(parts, ours, fits)
	}
	return (len(m.include) == 0 || slices.ContainsFunc(m.include, matches)) && !slices.ContainsFunc(m.exclude, matches)
}
