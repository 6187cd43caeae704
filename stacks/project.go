// Package stacks turns a project file into stacks, and gives Go programs the same conveniences.
package stacks

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/flux"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/terraform"
	"github.com/fluxstack/fluxstack/constructs/terraformrun"
	"github.com/fluxstack/fluxstack/internal/input/configfile"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// FileName is the project file's usual name.
const FileName = "fluxstack.yaml"

// Project is a project file. Top-level keys that start with x- are ignored, as a place for YAML anchors.
type Project struct {
	// Defaults lie under every stack: maps merge, lists are replaced, and null removes a key.
	Defaults Stack `json:"defaults"`
	// Stacks are the project's stacks, by name. Each has its own state.
	Stacks map[string]Stack `json:"stacks"`

	// Dir is what relative paths start from, and where the lock file and local state are.
	Dir string `json:"-"`

	file string
	root *yaml.Node
}

// Stack is one Terraform configuration.
type Stack struct {
	// Parameters are put in for ${name} anywhere in the stack and in its defaults. Only these names are replaced.
	Parameters map[string]any `json:"parameters"`
	// Cluster is the stack's cluster. Its name is main.
	Cluster *cluster.Config `json:"cluster"`
	// Clusters are further clusters, by name.
	Clusters map[string]cluster.Config `json:"clusters"`
	// Backend is one Terraform backend, or cloud, with its settings. The default is a file beside this one.
	Backend map[string]map[string]any `json:"backend"`
	// DependsOn names the stacks that cdktf deploy applies first. Objects may move between stacks so linked.
	DependsOn []string `json:"dependsOn"`
	// Platforms are where Terraform will run the stack besides this machine, such as linux_amd64 or darwin_arm64.
	// The backends cloud and remote imply linux_amd64.
	Platforms []string `json:"platforms"`
	// Labels go on every object that the stack applies, unless it has a label of that name. Releases' objects get none.
	Labels map[string]string `json:"labels"`
	// Terraform is a folder of your own .tf files and modules, which joins the stack.
	Terraform *terraform.Config `json:"terraform"`

	// Flux installs Flux and points it at a repository.
	Flux *Flux `json:"flux"`
	// FluxV1 installs Flux v1.
	FluxV1 *FluxV1 `json:"fluxV1"`
	// Manifests are sets of YAML objects, by name.
	Manifests map[string]Manifests `json:"manifests"`
	// Releases are Helm releases, by name.
	Releases map[string]Release `json:"releases"`
	// Secrets are Secrets, by name.
	Secrets map[string]Secret `json:"secrets"`
	// TerraformOperator installs the operator. An empty map gives the published chart.
	TerraformOperator *Release `json:"terraformOperator"`
	// TerraformRuns are modules that the operator runs, by name.
	TerraformRuns map[string]TerraformRun `json:"terraformRuns"`
}

// Placement is what the project file says by name, and Go by reference.
type Placement struct {
	// In names the cluster. The default is main, or the stack's only one.
	In string `json:"cluster"`
	// After names what comes first, such as flux, releases.cert-manager or manifests.addons.
	After []string `json:"dependsOn"`
}

// Flux is the flux section.
type Flux struct {
	flux.Config
	Placement
}

// FluxV1 is the fluxV1 section.
type FluxV1 struct {
	flux.V1Config
	Placement
}

// Manifests is an entry of the manifests section.
type Manifests struct {
	manifestset.Config
	Placement
}

// Release is an entry of the releases section.
type Release struct {
	helmrelease.Config
	Placement
}

// Secret is an entry of the secrets section.
type Secret struct {
	secret.Config
	Placement
}

// TerraformRun is an entry of the terraformRuns section.
type TerraformRun struct {
	terraformrun.Config
	Placement
}

// Load reads a project file strictly, and lays each stack over the defaults. It needs no Node.
func Load(path string) (*Project, error) {
	text, err := yamldoc.ReadText(path, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s; start a project with `fluxstack init .`, or name its file with -f", path)
	} else if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	root, err := configfile.Parse(path, text)
	if err != nil {
		return nil, err
	}
	project := &Project{Dir: dir, file: path, root: root}
	if root != nil {
		if err := prepare(path, root); err != nil {
			return nil, err
		}
		if err := configfile.Decode(path, root, project); err != nil {
			return nil, err
		}
	}
	if len(project.Stacks) == 0 {
		return nil, problem.InFile(problem.Position{File: path, Line: 1}, "has no stacks")
	}
	return project, nil
}

// prepare drops the x- keys, lays each stack over the defaults, and puts in its parameters.
func prepare(file string, root *yaml.Node) error {
	if root.Kind != yaml.MappingNode {
		return nil
	}
	for i := len(root.Content) - 2; i >= 0; i -= 2 {
		if strings.HasPrefix(root.Content[i].Value, "x-") {
			root.Content = slices.Delete(root.Content, i, i+2)
		}
	}
	_, defaults := yamldoc.Child(root, "defaults")
	_, stacks := yamldoc.Child(root, "stacks")
	if stacks == nil || stacks.Kind != yaml.MappingNode {
		return nil
	}
	for i := 1; defaults != nil && i < len(stacks.Content); i += 2 {
		if stacks.Content[i].Tag == "!!null" {
			stacks.Content[i] = defaults
		}
		stacks.Content[i] = configfile.Overlay(defaults, stacks.Content[i])
	}
	return putInParameters(file, defaults, stacks)
}

// position finds a dotted path in the file. A Project made in Go has no lines to give.
func (p *Project) position(path string) problem.Position {
	if p.root == nil {
		return problem.Position{File: path}
	}
	return problem.Position{File: p.file, Line: configfile.Line(p.root, path)}
}
