package tf

import (
	"maps"
	"slices"
)

// FilesDir is the folder, beside cdk.tf.json, for the files that it refers to.
const FilesDir = "fluxstack"

// ObjectsSuffix follows a cluster's name in that of the file from which our provider reads its objects.
const ObjectsSuffix = ".objects.json"

// ProjectLocal names the local value that leads from a stack's folder back to the project's.
const ProjectLocal = "fluxstack_project"

// File is one of the files in FilesDir.
type File struct {
	Content []byte
	// Secret files are readable by their owner alone, and left out of snapshots.
	Secret bool
}

// Output is an output value.
type Output struct {
	Value       string `json:"value"`
	Description string `json:"description"`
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
	Resources []*Resource
	Providers []Provider
	Variables map[string]Variable
	Outputs   map[string]Output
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

// NewDocument returns an empty document.
func NewDocument() *Document {
	return &Document{
		Variables: map[string]Variable{}, Outputs: map[string]Output{},
		Locals: map[string]any{}, SecretLocals: map[string]bool{}, Files: map[string]File{},
	}
}

// AddFile adds a file, and returns its path from the stack's folder.
func (d *Document) AddFile(name string, file File) string {
	d.Files[FilesDir+"/"+name] = file
	return FilesDir + "/" + name
}

// Declare adds a provider block unless one of that name is there, and returns its reference.
func (d *Document) Declare(provider Provider) string {
	reference := provider.Reference()
	if !slices.ContainsFunc(d.Providers, func(p Provider) bool { return p.Alias == provider.Alias && p.Reference() == reference }) {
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
	d.Imports = append(d.Imports, other.Imports...)
	d.Forgets = append(d.Forgets, other.Forgets...)
}
