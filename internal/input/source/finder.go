package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/sourcegraph/conc/iter"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// Finder reads the sources of one set.
type Finder struct {
	// Dir is what relative paths start from.
	Dir string
	// Exclude holds globs of files and folders to leave out.
	Exclude []string
	// taken holds the files already read, so that sources may overlap.
	taken map[string]bool
}

// tree is a file system, and the path by which the user knows its root.
type tree struct {
	fs.FS
	name string
	// onDisk is the root's real path, or "" for an fs.FS.
	onDisk string
}

// ReadDir finds a folder empty when a link has led back to one above it, so that every walk ends.
func (t tree) ReadDir(name string) ([]fs.DirEntry, error) {
	if folder, err := fs.Stat(t.FS, name); err == nil {
		for above := name; above != path.Dir(above); {
			above = path.Dir(above)
			if other, err := fs.Stat(t.FS, above); err == nil && os.SameFile(folder, other) {
				return nil, nil
			}
		}
	}
	return fs.ReadDir(t.FS, name)
}

// Stat opens nothing, unlike the fallback of fs.Stat.
func (t tree) Stat(name string) (fs.FileInfo, error) { return fs.Stat(t.FS, name) }

// Disk reads a file, folder or glob.
func (f *Finder) Disk(pattern string) ([]yamldoc.Document, error) {
	pattern = path.Clean(filepath.ToSlash(pattern))
	base, rest := doublestar.SplitPattern(pattern)
	// A name such as "a[1].yaml" is a file before it is a pattern.
	if info, err := os.Stat(files.Resolve(f.Dir, pattern)); err == nil {
		base, rest = path.Split(pattern)
		if info.IsDir() {
			base, rest = pattern, "."
		}
	}
	root := files.Resolve(f.Dir, base+"/")
	if base == "" {
		root = f.Dir
	}
	return f.read(tree{FS: os.DirFS(root), name: base, onDisk: root}, rest)
}

// FS reads a file, folder or glob inside a file system.
func (f *Finder) FS(fsys fs.FS, pattern string) ([]yamldoc.Document, error) {
	return f.read(tree{FS: fsys}, path.Clean(pattern))
}

func (f *Finder) read(t tree, pattern string) ([]yamldoc.Document, error) {
	shown := path.Join(t.name, pattern)
	if folder, found := kustomizationAt(t, pattern); found {
		return build(t, folder)
	}
	names, err := f.match(t, pattern)
	switch {
	case errors.Is(err, doublestar.ErrBadPattern):
		return nil, fmt.Errorf("%s is not a valid glob", shown)
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, fmt.Errorf("%s matches no .yaml, .yml or .json file", shown)
	}
	if i := slices.IndexFunc(names, isKustomization); i >= 0 {
		return nil, fmt.Errorf("%s holds the kustomization %s, whose files are not meant to be applied one by one; "+
			"name its folder as a source of its own, or exclude it", shown, path.Join(t.name, names[i]))
	}
	names = f.take(t, names)
	type result struct {
		documents []yamldoc.Document
		err       error
	}
	results := iter.Map(names, func(name *string) (r result) {
		r.documents, r.err = t.parse(*name)
		return r
	})
	var documents []yamldoc.Document
	var problems problem.List
	for _, r := range results {
		documents = append(documents, r.documents...)
		problems.Add("", r.err)
	}
	if len(names) > 0 && len(documents) == 0 && problems == nil {
		return nil, fmt.Errorf("%s holds no objects", shown)
	}
	return documents, problems.Err()
}

func (t tree) parse(name string) ([]yamldoc.Document, error) {
	shown := path.Join(t.name, name)
	file, err := t.Open(name)
	if err != nil {
		return nil, yamldoc.Named(shown, err)
	}
	defer func() { _ = file.Close() }()
	content, err := yamldoc.ReadAll(shown, file)
	if err != nil {
		return nil, err
	}
	return Parse(shown, content)
}

// take returns the files that are new to this set, and remembers them.
func (f *Finder) take(t tree, names []string) (fresh []string) {
	if t.onDisk == "" {
		return names
	}
	if f.taken == nil {
		f.taken = map[string]bool{}
	}
	for _, name := range names {
		physical, err := filepath.EvalSymlinks(filepath.Join(t.onDisk, name))
		// A broken link is kept, since reading it gives the error.
		if err != nil || !f.taken[physical] {
			f.taken[physical] = true
			fresh = append(fresh, name)
		}
	}
	return fresh
}

func (f *Finder) match(t tree, pattern string) ([]string, error) {
	matches := []string{pattern}
	info, err := fs.Stat(t, pattern)
	if err == nil && !info.IsDir() {
		// A file named outright is read whatever its extension.
		return slices.DeleteFunc(matches, func(name string) bool { return f.excluded(t, name) }), nil
	}
	if err != nil {
		matches, err = doublestar.Glob(t, pattern, doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
		if err != nil {
			return nil, err
		}
	}
	var names []string
	seen := map[string]bool{}
	var visit func(name string, isFile bool) error
	visit = func(name string, isFile bool) error {
		if seen[name] || f.excluded(t, name) {
			return nil
		}
		seen[name] = true
		if !isFile {
			info, err := fs.Stat(t, name)
			isFile = err != nil || !info.IsDir()
		}
		if isFile {
			if isManifest(name) || isKustomization(name) {
				names = append(names, name)
			}
			return nil
		}
		entries, err := fs.ReadDir(t, name)
		for _, entry := range entries {
			// Editors' swap files and tools' own folders are hidden.
			if err == nil && !strings.HasPrefix(entry.Name(), ".") {
				err = visit(path.Join(name, entry.Name()), entry.Type().IsRegular())
			}
		}
		return err
	}
	for _, match := range matches {
		if err := visit(match, false); err != nil {
			return nil, err
		}
	}
	slices.Sort(names)
	return names, nil
}

// excluded follows .gitignore: a pattern with no slash matches a name at any depth.
func (f *Finder) excluded(t tree, name string) bool {
	full := path.Join(t.name, name)
	return slices.ContainsFunc(f.Exclude, func(pattern string) bool {
		pattern = path.Clean(filepath.ToSlash(pattern))
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		return doublestar.MatchUnvalidated(pattern+"/**", full)
	})
}

func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}

// kustomizationAt finds the folder to build when name is a kustomization file, or a folder with one.
func kustomizationAt(t tree, name string) (string, bool) {
	candidates := []string{name}
	for _, file := range konfig.RecognizedKustomizationFileNames() {
		candidates = append(candidates, path.Join(name, file))
	}
	for _, candidate := range candidates {
		if _, err := fs.Stat(t, candidate); err == nil && isKustomization(candidate) {
			return path.Dir(candidate), true
		}
	}
	return "", false
}
