// Package chart loads a Helm chart and renders it as `helm template` does.
//
// It takes only Helm's loader, engine and registry client. Helm's packages for repositories would bring its plugin
// runtime along, so indexes and logins are read here.
package chart

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/fluxstack/fluxstack/constructs/kit/safeurl"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/input/remote"
	"github.com/fluxstack/fluxstack/internal/input/source"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// Reference names a chart, as a release does.
type Reference struct {
	Repository, Chart, Version string
	// Local says that Chart is the path of a folder or archive.
	Local bool
}

// String names a published chart in messages and in the lock file.
func (r Reference) String() string { return strings.TrimSpace(r.location() + " " + r.Version) }

func (r Reference) location() string {
	if r.Repository == "" {
		return r.Chart
	}
	return strings.TrimSuffix(r.Repository, "/") + "/" + r.Chart
}

// Library is one project's charts.
type Library struct {
	// Store pins what is fetched, and remembers what was loaded and rendered.
	Store *remote.Store
	// Read returns a local chart's files by their paths in it. An archive is the one file with no path.
	Read func(name string) (map[string][]byte, error)
}

// Chart is a chart with all its dependencies. Stacks share it, so it never changes.
type Chart struct {
	store *remote.Store
	root  *chartv2.Chart
	// folder starts the names of its files in messages.
	folder string
}

// Load returns a chart, and fetches the dependencies that its charts/ lacks.
func (l Library) Load(reference Reference) (*Chart, error) {
	return remote.Once(l.Store, reference, func() (*Chart, error) {
		root, folder, err := l.load(reference, nil)
		if err != nil {
			return nil, err
		}
		version := root.Metadata.Version
		switch {
		case root.Metadata.Type == "library":
			return nil, fmt.Errorf("%s is a library chart, which renders nothing", reference)
		case reference.Version != "" && !chartutil.IsCompatibleRange(reference.Version, version):
			return nil, fmt.Errorf("%s has version %s, not %s", reference.location(), version, reference.Version)
		}
		return &Chart{store: l.Store, root: root, folder: cmp.Or(folder, root.Name())}, nil
	})
}

// load takes the folders of the charts that led to this one. It returns no folder for an archive.
func (l Library) load(reference Reference, above []string) (loaded *chartv2.Chart, folder string, err error) {
	files, err := l.files(reference)
	if err != nil {
		return nil, "", err
	}
	if packed, isArchive := files[""]; isArchive {
		loaded, err = loader.LoadArchive(bytes.NewReader(packed))
	} else {
		folder = path.Clean(filepath.ToSlash(reference.Chart))
		loaded, err = loadFiles(folder, files)
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s is not a chart that Helm can load: %w", reference, err)
	}
	if slices.Contains(above, folder) && folder != "" {
		return nil, "", fmt.Errorf("%s depends on itself", folder)
	}
	return loaded, folder, l.addDependencies(loaded, folder, append(slices.Clip(above), folder))
}

func (l Library) files(reference Reference) (map[string][]byte, error) {
	if reference.Local {
		return l.Read(reference.Chart)
	}
	packed, err := fetch(l.Store, reference)
	return map[string][]byte{"": packed}, err
}

// parsedFile matches the files that Helm parses. Templates get all others byte for byte.
var parsedFile = regexp.MustCompile(`^(charts/[^/]+/)*(templates/.*|crds/.*\.(?i:ya?ml|json)|(Chart|values)\.yaml)$`)

func loadFiles(folder string, files map[string][]byte) (*chartv2.Chart, error) {
	var buffered []*archive.BufferedFile
	for _, name := range slices.Sorted(maps.Keys(files)) {
		content := bytes.TrimPrefix(files[name], []byte("\ufeff"))
		if parsedFile.MatchString(name) && !utf8.Valid(content) {
			text, err := yamldoc.Text(path.Join(folder, name), content)
			if err != nil {
				return nil, err
			}
			content = []byte(text)
		}
		buffered = append(buffered, &archive.BufferedFile{Name: name, Data: content})
	}
	loaded, err := loader.LoadFiles(buffered)
	if err == nil {
		return loaded, nil
	}
	// Our own reader gives the line of a fault in the file that Helm has named.
	for _, name := range []string{"Chart.yaml", "values.yaml"} {
		if strings.HasPrefix(err.Error(), "cannot load "+name) {
			_, plainer := source.Parse(path.Join(folder, name), files[name])
			return nil, cmp.Or(plainer, err)
		}
	}
	return nil, err
}

// addDependencies does in memory what `helm dependency build` does on disk.
func (l Library) addDependencies(parent *chartv2.Chart, folder string, above []string) error {
	vendored := slices.Clone(parent.Dependencies())
	for _, wanted := range parent.Metadata.Dependencies {
		isNamed := func(c *chartv2.Chart) bool { return c.Name() == wanted.Name }
		serves := func(c *chartv2.Chart) bool {
			return isNamed(c) && chartutil.IsCompatibleRange(wanted.Version, c.Metadata.Version)
		}
		if slices.ContainsFunc(vendored, isNamed) || slices.ContainsFunc(parent.Dependencies(), serves) {
			continue
		}
		subchart, err := l.dependency(wanted, parent.Lock, folder, above)
		if err != nil {
			position := problem.Position{File: path.Join(cmp.Or(folder, parent.Name()), "Chart.yaml")}
			return problem.InFile(position, "the dependency %s: %v", wanted.Name, err)
		}
		parent.AddDependency(subchart)
	}
	return nil
}

func (l Library) dependency(
	wanted *chartv2.Dependency, lock *chartv2.Lock, folder string, above []string,
) (*chartv2.Chart, error) {
	reference := Reference{Repository: wanted.Repository, Chart: wanted.Name, Version: cmp.Or(wanted.Version, "*")}
	if _, err := semver.NewConstraint(reference.Version); err != nil {
		return nil, fmt.Errorf("%q is neither a version nor a range", wanted.Version)
	}
	if alias, isAlias := strings.CutPrefix(wanted.Repository, "@"); isAlias {
		reference.Repository = aliasPrefix + alias
	}
	relative, isLocal := strings.CutPrefix(wanted.Repository, "file://")
	switch {
	case wanted.Repository == "" || isLocal && folder == "":
		return nil, errors.New("it is not in charts/, and names no repository to fetch it from")
	case safeurl.HoldsCredentials(wanted.Repository):
		return nil, fmt.Errorf("its repository holds credentials, which would land in %s; use `helm repo add`", remote.LockName)
	case isLocal:
		reference.Repository, reference.Chart, reference.Local = "", files.Resolve(folder, relative), true
	case lock != nil:
		locks := func(locked *chartv2.Dependency) bool {
			return locked != nil && locked.Name == wanted.Name && chartutil.IsCompatibleRange(reference.Version, locked.Version)
		}
		i := slices.IndexFunc(lock.Dependencies, locks)
		if i < 0 {
			return nil, errors.New("its version in Chart.lock is out of date; run `helm dependency update`")
		}
		reference.Version = lock.Dependencies[i].Version
	}
	subchart, _, err := l.load(reference, above)
	if err != nil {
		return nil, err
	}
	if subchart.Name() != wanted.Name || !chartutil.IsCompatibleRange(reference.Version, subchart.Metadata.Version) {
		return nil, fmt.Errorf("%s is %s %s, not %s %s",
			reference.location(), subchart.Name(), subchart.Metadata.Version, wanted.Name, reference.Version)
	}
	return subchart, nil
}

// clone copies as much of a chart as Helm changes when it chooses the subcharts.
func clone(original *chartv2.Chart) *chartv2.Chart {
	copied, metadata := *original, *original.Metadata
	copied.Metadata = &metadata
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	// The loader leaves them in a random order.
	subcharts := slices.SortedFunc(slices.Values(original.Dependencies()), func(a, b *chartv2.Chart) int {
		return cmp.Or(strings.Compare(a.Name(), b.Name()), strings.Compare(a.Metadata.Version, b.Metadata.Version))
	})
	copied.SetDependencies()
	for _, subchart := range subcharts {
		copied.AddDependency(clone(subchart))
	}
	return &copied
}

// shown turns Helm's name for a file, which starts with the chart's name, into the one for messages.
func (c *Chart) shown(name string) string {
	_, inner, _ := strings.Cut(filepath.ToSlash(name), "/")
	return path.Join(c.folder, inner)
}
