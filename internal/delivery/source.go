package delivery

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
)

const modulePath = "github.com/fluxstack/fluxstack"

// source is a Go module in which the provider can be built.
type source struct {
	dir string
	// isUsers is true for the module that the program runs in, whose replacements and vendor folder then hold.
	isUsers bool
}

// findSource looks for the provider of the very version of fluxstack that is running.
func findSource() (source, error) {
	version, versionKnown := linkedVersion()
	here := source{isUsers: true}
	required, err := here.runGo(nil, "list", "-m", "-f", "{{.Version}}", modulePath)
	if err == nil && (required == version || !versionKnown) {
		goMod, err := here.runGo(nil, "env", "GOMOD")
		if filepath.Base(goMod) == "go.mod" {
			here.dir = filepath.Dir(goMod)
		}
		return here, err
	}
	if dir, found := compiledFrom(); found {
		return source{dir: dir}, nil
	}
	if version == "" || strings.HasSuffix(version, "+dirty") {
		return source{}, errors.New(
			"this build of fluxstack has no version, and its source is not here; run it inside its Go module")
	}
	return download(version)
}

// linkedVersion is "" for a checkout, as in "go list -m".
func linkedVersion() (version string, known bool) {
	info, found := debug.ReadBuildInfo()
	if !found {
		return "", false
	}
	for _, module := range append(info.Deps, &info.Main) {
		if module.Path == modulePath {
			return strings.TrimPrefix(module.Version, "(devel)"), true
		}
	}
	return "", false
}

// compiledFrom finds the checkout or the module cache's folder, unless the program was built with -trimpath.
func compiledFrom() (dir string, found bool) {
	_, thisFile, _, _ := runtime.Caller(0)
	dir = filepath.Join(thisFile, "..", "..", "..")
	_, err := os.Stat(filepath.Join(dir, "go.mod"))
	return dir, err == nil && filepath.IsAbs(dir)
}

func download(version string) (source, error) {
	module, outside := modulePath+"@"+version, source{dir: os.TempDir()}
	if _, err := outside.runGo(nil, "mod", "download", module); err != nil {
		return source{}, err
	}
	dir, err := outside.runGo(nil, "list", "-m", "-f", "{{.Dir}}", module)
	return source{dir: dir}, err
}

// remedy covers the usual cause of a failed build: go get alone adds no sums for what only the provider imports.
func (s source) remedy() string {
	if !s.isUsers {
		return ""
	}
	return "\nIf a module or a sum is missing, run `go mod tidy` in " + s.dir + ", and `go mod vendor` if you vendor"
}
