package tffolder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// A module's whole folder is copied, since any string may be a path. The root module becomes the stack's own folder.

const maxEntries = 10_000

var (
	neverCopied = []string{".git", ".terraform", LockFile, "terraform.d", "cdktf.out", ".DS_Store"}
	// reserved are the names that fluxstack and cdktf write in a stack's folder.
	reserved = []string{tf.FilesDir, "cdk.tf.json", tfdoc.SecretsCheckFile, "plan"}
)

func isState(name string) bool {
	return strings.HasSuffix(name, ".tfstate") || strings.Contains(name, ".tfstate.")
}

// place returns where a file or folder goes, from the stack's folder. What lies two levels above the root module,
// for example, goes in fluxstack/up2.
func (r *reader) place(location string) string {
	way, _ := filepath.Rel(r.root, location)
	steps := strings.Split(filepath.ToSlash(way), "/")
	inside := slices.DeleteFunc(slices.Clone(steps), func(step string) bool { return step == ".." })
	if len(inside) == len(steps) {
		return path.Join(steps...)
	}
	return path.Join(tf.FilesDir, fmt.Sprintf("up%d", len(steps)-len(inside)), path.Join(inside...))
}

// copy takes a file or a folder along, if there is one.
func (r *reader) copy(location string) error { return r.visit(location, r.place(location), nil) }

func (r *reader) visit(location, place string, above []fs.FileInfo) error {
	name := filepath.Base(location)
	if r.copied[place] || above != nil && (slices.Contains(neverCopied, name) || isState(name)) {
		return nil
	}
	info, err := os.Stat(location)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil // such as an editor's lock, which is a link to nothing
	case err != nil:
		return yamldoc.Named(r.shown(location), err)
	case os.SameFile(info, r.output), slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
		return nil
	case slices.Contains(reserved, place):
		return problem.InFile(problem.Position{File: r.shown(location)},
			"a stack's folder needs this name for a file of its own; rename or remove it")
	}
	r.copied[place] = true
	r.entries++
	r.bytes += info.Size()
	switch {
	case r.entries > maxEntries || r.bytes > yamldoc.MaxFileBytes:
		return fmt.Errorf("at %s, the Terraform to copy is past the limit of %d files or %d MiB; "+
			"keep it in a folder that holds nothing else", r.shown(location), maxEntries, yamldoc.MaxFileBytes>>20)
	case info.Mode().IsRegular():
		content, err := yamldoc.ReadBytes(r.shown(location), location)
		mode := info.Mode().Perm()&r.reachOf(location) | files.Private
		r.files[place] = tfdoc.File{Content: content, Mode: mode, Secret: extensionOf(name) == ".tfvars"}
		return err
	case !info.IsDir():
		return nil
	}
	entries, err := os.ReadDir(location)
	for _, entry := range entries {
		inner := entry.Name()
		if err := r.visit(filepath.Join(location, inner), path.Join(place, inner), append(above, info)); err != nil {
			return err
		}
	}
	return yamldoc.Named(r.shown(location), err)
}

// reachOf returns the permissions that the folders around a file leave, so that its copy is as private as it is. Those
// that hold the project do not count: they guard the copy too.
func (r *reader) reachOf(location string) fs.FileMode {
	reach := fs.ModePerm
	location, _ = filepath.EvalSymlinks(location) // it has been read
	for dir := filepath.Dir(location); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		info, err := os.Stat(dir)
		way, _ := filepath.Rel(dir, r.project)
		if err != nil || filepath.IsLocal(way) {
			break
		}
		for _, class := range []fs.FileMode{0o070, 0o007} {
			if info.Mode()&class&0o111 == 0 {
				reach &^= class
			}
		}
	}
	return reach
}
