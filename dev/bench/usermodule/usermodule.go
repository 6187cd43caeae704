// Package usermodule writes Go modules that import fluxstack from this checkout, as a user's would.
package usermodule

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/fluxstack/fluxstack/internal/files"
)

// Fluxstack is the checkout's module path.
const Fluxstack = "github.com/fluxstack/fluxstack"

// Checkout returns the folder that holds the root go.mod.
func Checkout() string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(thisFile, "..", "..", "..", "..")
}

// Local is a module that is taken from a folder.
type Local struct{ Path, Dir string }

// Write copies source into dir, as the module example.com/user. It starts from the checkout's own
// requirements and sums, so it builds with nothing to download.
func Write(dir string, source fs.FS, more ...Local) error {
	goMod, err := os.ReadFile(filepath.Join(Checkout(), "go.mod"))
	if err != nil {
		return err
	}
	goSum, err := os.ReadFile(filepath.Join(Checkout(), "go.sum"))
	if err != nil {
		return err
	}
	text := strings.Replace(string(goMod), "module "+Fluxstack, "module example.com/user", 1)
	for _, local := range append([]Local{{Fluxstack, Checkout()}}, more...) {
		text += fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", local.Path, local.Dir)
	}
	if err := files.Write(filepath.Join(dir, "go.mod"), []byte(text), files.Public); err != nil {
		return err
	}
	if err := files.Write(filepath.Join(dir, "go.sum"), goSum, files.Public); err != nil {
		return err
	}
	return os.CopyFS(dir, source)
}
