// Package tffolder reads a folder of a user's own Terraform: what it declares, what refers to what, and the files that
// it needs in a stack's folder.
package tffolder

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// Folder is a root module. Stacks share it, so nothing changes it once it is read.
type Folder struct {
	*Module
	// Name is the folder as the user spelled it, and Dir where that is.
	Name, Dir string
	// Files are keyed by their path from the stack's folder.
	Files map[string]tfdoc.File

	pins []pin
}

// reader reads a folder, and the modules and files that it leads to.
type reader struct {
	// name and root are the folder's Name and Dir.
	name, root string
	// project is the project's folder, with no link in its path.
	project string
	// output is never copied.
	output  os.FileInfo
	modules map[string]*Module
	// open lists the folders of the modules that are being read.
	open     []string
	files    map[string]tfdoc.File
	copied   map[string]bool
	entries  int
	bytes    int64
	problems problem.List
}

// Read reads the folder that name stands for in a project in dir. Nothing in outdir counts as part of it.
func Read(dir, name, outdir string) (*Folder, error) {
	root, err := filepath.EvalSymlinks(files.Resolve(dir, name))
	if err != nil {
		return nil, yamldoc.Named(name, err)
	}
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; name the folder that holds it", name)
	}
	r := &reader{
		name: name, root: root, modules: map[string]*Module{}, files: map[string]tfdoc.File{}, copied: map[string]bool{},
	}
	r.project, _ = filepath.EvalSymlinks(dir) // without it, all folders count
	r.output, _ = os.Stat(outdir)             // there may be none yet
	module, err := r.module(root)
	r.problems.Add("", err)
	pins := r.pins()
	if r.problems != nil {
		return nil, r.problems
	}
	return &Folder{Module: module, Name: name, Dir: root, Files: r.files, pins: pins}, nil
}

// shown is how messages call a file.
func (r *reader) shown(location string) string {
	way, _ := filepath.Rel(r.root, location)
	return filepath.ToSlash(filepath.Join(r.name, way))
}

// module reads the module in a folder, once however often it is called.
func (r *reader) module(dir string) (*Module, error) {
	if slices.Contains(r.open, dir) {
		return nil, fmt.Errorf("the module in %s would call itself", r.shown(dir))
	}
	if r.modules[dir] != nil {
		return r.modules[dir], nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, yamldoc.Named(r.shown(dir), err)
	}
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return entry.IsDir() || !isCode(entry.Name()) })
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s holds no .tf or .tf.json file", r.shown(dir))
	}
	if err := r.copy(dir); err != nil {
		return nil, err
	}
	r.open = append(r.open, dir)
	m := &Module{Blocks: map[string]*Block{}, Required: map[string]Requirement{}}
	for _, isLate := range []bool{false, true} {
		for _, entry := range entries {
			if overrides(entry.Name()) == isLate {
				r.parse(m, filepath.Join(dir, entry.Name()))
			}
		}
	}
	m.findFeeds()
	r.open, r.modules[dir] = r.open[:len(r.open)-1], m
	return m, nil
}

func extensionOf(name string) string { return filepath.Ext(strings.TrimSuffix(name, ".json")) }

func isCode(name string) bool {
	return !strings.HasPrefix(name, ".") && (extensionOf(name) == ".tf" || extensionOf(name) == ".tofu")
}

// overrides reports whether a file may repeat what another declares. OpenTofu reads x.tofu in place of x.tf.
func overrides(name string) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(name, ".json"), ".tf")
	return extensionOf(name) == ".tofu" || stem == "override" || strings.HasSuffix(stem, "_override")
}

// InOrder lists the module's blocks as they stand in its files.
func (m *Module) InOrder() []*Block {
	return slices.SortedFunc(maps.Values(m.Blocks), func(a, b *Block) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Address, b.Address))
	})
}
