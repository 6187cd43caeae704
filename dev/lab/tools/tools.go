// Package tools finds the programs that tools/install pinned, and gives them a clean environment.
package tools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Dir is the folder that tools/install fills.
func Dir() string {
	if dir := os.Getenv("FLUXSTACK_TOOLS"); dir != "" {
		return dir
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	return filepath.Join(cache, "fluxstack-tools")
}

// Path returns the pinned copy of a program. A copy on PATH will not do, as its
// version is unknown; the exceptions are git and go, and node until it is installed.
func Path(name string) (string, error) {
	path := filepath.Join(Dir(), "bin", name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if name == "git" || name == "go" || name == "node" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("%s is not on PATH; install it", name)
		}
		return path, nil
	}
	return "", fmt.Errorf("%s is not installed; install micromamba and run `make tools`", name)
}
