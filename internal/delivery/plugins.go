package delivery

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

const (
	pluginsDir  = "terraform.d/plugins"
	programName = "terraform-provider-" + wire.Name

	executable os.FileMode = 0o755
)

// providerDirs returns the folders below dir that hold our provider's versions, one for each registry.
func providerDirs(dir string) (dirs []string) {
	for _, registry := range registries {
		dirs = append(dirs, filepath.Join(dir, pluginsDir, ourAddress(registry)))
	}
	return dirs
}

func place(dir, version string, builds ...build) error {
	for _, b := range builds {
		from := b.path
		for _, providerDir := range providerDirs(dir) {
			to := filepath.Join(providerDir, version, string(b.platform), b.platform.program(programName))
			if !b.isAt(to) {
				if err := linkOrCopy(from, to); err != nil {
					return err
				}
			}
			// With the cache on another disk, one copy then serves both registries.
			from = to
		}
	}
	return nil
}

// linkOrCopy makes no symbolic link, which would break once the folder is copied to another machine.
func linkOrCopy(from, to string) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.RemoveAll(to)); err != nil {
		return err
	}
	if err := os.Link(from, to); err == nil {
		return nil
	}
	return copyProgram(from, to)
}

func copyProgram(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	return files.Stream(to, executable, func(out *os.File) error {
		_, err := io.Copy(out, in)
		return err
	})
}

func pruneVersions(dir, version string) (err error) {
	for _, providerDir := range providerDirs(dir) {
		err = errors.Join(err, removeFoldersExcept(providerDir, version))
	}
	return err
}

func prunePlatforms(dir, version string, builds []build) (err error) {
	var platforms []string
	for _, b := range builds {
		platforms = append(platforms, string(b.platform))
	}
	for _, providerDir := range providerDirs(dir) {
		err = errors.Join(err, removeFoldersExcept(filepath.Join(providerDir, version), platforms...))
	}
	return err
}

func removeFoldersExcept(dir string, kept ...string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() && !slices.Contains(kept, entry.Name()) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// hideFromGit serves projects whose own .gitignore does not name terraform.d.
func hideFromGit(dir string) (err error) {
	for _, providerDir := range providerDirs(dir) {
		err = errors.Join(err, files.Write(filepath.Join(providerDir, ".gitignore"), []byte("*\n"), files.Public))
	}
	return err
}
