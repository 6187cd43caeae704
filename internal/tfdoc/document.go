// Package tfdoc gathers blocks and files into fluxstack's share of a stack, and writes that as Terraform JSON.
package tfdoc

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/files"
)

// ObjectsSuffix follows a cluster's name in that of the file from which our provider reads its objects.
const ObjectsSuffix = ".objects.json"

// ProjectLocal names the local value that leads from a stack's folder back to the project's.
const ProjectLocal = "fluxstack_project"

// File is one of the files in FilesDir.
type File struct {
	Content []byte
	// Secret files are readable by their owner alone, and left out of snapshots.
	Secret bool
	// Mode is that of a user's own file, which may be a script. It is zero for ours.
	Mode fs.FileMode
}

// Permissions are those to write the file with.
func (f File) Permissions() fs.FileMode {
	if f.Secret {
		return files.Private
	}
	return cmp.Or(f.Mode, files.Public)
}

// Move is a moved block.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Import is an import block.
type Import struct {
	To string `json:"to"`
	ID string `json:"id"`
}

// Document is fluxstack's share of one stack.
type Document struct {
	Resources []*tf.Resource
	Providers []tf.Provider
	// Required holds the requirements of providers, where they are not those of Requirements.
	Required  map[string]tf.Requirement
	Variables map[string]tf.Variable
	Outputs   map[string]tf.Output
	// Locals holds strings, and lists of them.
	Locals map[string]any
	// SecretLocals names the locals that hold a Secret's values. It says true of those that only a write-only attribute reads.
	SecretLocals map[string]bool
	Moves        []Move
	Imports      []Import
	// Forgets lists addresses that leave state, if they are in it, while their objects stay.
	Forgets []string
	// Files are keyed by their path from the stack's folder.
	Files map[string]File
}

// New returns an empty document.
func New() *Document {
	return &Document{
		Variables: map[string]tf.Variable{}, Outputs: map[string]tf.Output{},
		Locals: map[string]any{}, SecretLocals: map[string]bool{}, Files: map[string]File{},
		Required: map[string]tf.Requirement{},
	}
}

// Add declares a managed resource.
func (d *Document) Add(name string, block tf.Block, after ...*tf.Resource) *tf.Resource {
	r := &tf.Resource{Name: name, Block: block, After: after}
	d.Resources = append(d.Resources, r)
	return r
}

// Without returns a copy that lacks a resource.
func (d *Document) Without(gone *tf.Resource) *Document {
	copied := *d
	copied.Resources = slices.DeleteFunc(slices.Clone(d.Resources), func(r *tf.Resource) bool { return r == gone })
	copied.Moves = slices.DeleteFunc(slices.Clone(d.Moves), func(move Move) bool { return move.To == gone.Address() })
	return &copied
}

// AddChart adds a chart, and returns its path. Its files are keyed by their path in the chart.
func (d *Document) AddChart(folder, name string, files map[string]string) string {
	metadata := fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, apply.ChartVersion)
	d.AddFile("charts/"+folder+"/Chart.yaml", File{Content: []byte(metadata)})
	for path, text := range files {
		d.AddFile("charts/"+folder+"/"+path, File{Content: []byte(text)})
	}
	return "./" + tf.FilesDir + "/charts/" + folder
}

// AddFile adds a file, and returns its path from the stack's folder.
func (d *Document) AddFile(name string, file File) string {
	d.Files[tf.FilesDir+"/"+name] = file
	return tf.FilesDir + "/" + name
}

// Declare adds a provider block unless one of that name is there, and returns its reference.
func (d *Document) Declare(provider tf.Provider) string {
	reference := provider.Reference()
	if !slices.ContainsFunc(d.Providers, func(p tf.Provider) bool { return p.Reference() == reference }) {
		d.Providers = append(d.Providers, provider)
	}
	return reference
}

// Absorb adds all of another document but its resources, which need ordering first.
func (d *Document) Absorb(other *Document) {
	for _, provider := range other.Providers {
		d.Declare(provider)
	}
	for name, variable := range other.Variables {
		d.AddVariable(name, variable)
	}
	maps.Copy(d.Outputs, other.Outputs)
	maps.Copy(d.Locals, other.Locals)
	maps.Copy(d.SecretLocals, other.SecretLocals)
	maps.Copy(d.Files, other.Files)
	d.Moves = append(d.Moves, other.Moves...)
	maps.Copy(d.Required, other.Required)
	d.Imports = append(d.Imports, other.Imports...)
	d.Forgets = append(d.Forgets, other.Forgets...)
}
