package cdk

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/input/tffolder"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// checkDropped refuses to overwrite Terraform code that the user has put in the stack's folder by hand.
func (s *Stack) checkDropped(dir string) error {
	folder := s.folder()
	if folder == nil {
		return nil
	}
	var problems problem.List
	copies := tfdoc.JoinedIn(dir)
	for _, name := range slices.Sorted(maps.Keys(folder.Files)) {
		isCode := strings.Contains(filepath.Base(name), ".tf")
		if _, isCopy := slices.BinarySearch(copies, name); isCopy || !isCode || strings.HasPrefix(name, tf.FilesDir+"/") {
			continue
		}
		dropped, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil && !bytes.Equal(dropped, folder.Files[name].Content) {
			problems.At(problem.Position{File: filepath.Join(folder.Name, name)},
				"would overwrite %s, which fluxstack did not write; move what you need of it here, and delete it",
				filepath.Join(dir, name))
		}
	}
	return problems.Err()
}

// checkFolderState refuses to make again what the folder has made while it stood by itself.
func (s *Stack) checkFolderState() error {
	const name = "terraform.tfstate"
	folder, location := s.folder(), s.statePath()
	if folder == nil || location == "" || exists(location) || resourcesIn(filepath.Join(folder.Dir, name)) == nil {
		return nil
	}
	own, _ := filepath.Rel(s.Dir, location)
	return problem.InFile(s.origin, "the stack %s has no state yet, and %s holds resources; "+
		"to keep them, run `mv %[2]s %s`; to make them again, run `touch %[3]s`", s.Name, filepath.Join(folder.Name, name), own)
}

// moveEach moves a folder's files one by one, and leaves the others that the target holds.
func moveEach(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o755)
		}
		return os.Rename(filepath.Join(from, name), filepath.Join(to, name))
	})
}

// pinProviders gives the stack's lock file the versions in that of the user's folder.
func (s *Stack) pinProviders(dir string) error {
	if s.folder() == nil {
		return nil
	}
	location := filepath.Join(dir, tffolder.LockFile)
	lock, _ := os.ReadFile(location) // there may be none yet
	pinned, changed := s.folder().Pin(lock, exists(filepath.Join(dir, ".terraform", "providers")))
	if !changed {
		return nil
	}
	return files.Replace(location, pinned, files.Public)
}
