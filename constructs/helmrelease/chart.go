package helmrelease

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/input/remote"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

var credentialsInURL = regexp.MustCompile(`^\w+://[^/]*@`)

const howToLogIn = "log in with `helm registry login`, or with `helm repo add NAME` and repository: alias:NAME"

func locateChart(b *kit.Builder, config Config, label string, block *tf.HelmRelease) {
	block.Repository, block.Chart, block.Version = config.Repository, config.Chart, config.Version
	for _, field := range [][2]string{{"repository", config.Repository}, {"chart", config.Chart}} {
		if credentialsInURL.MatchString(field[1]) && !expr.Deferred(field[1]) {
			b.Problems.Field(field[0], "holds credentials, which would land in state and in plans; leave out all up to the @, and %s", howToLogIn)
		}
	}
	inRegistry := strings.HasPrefix(config.Chart, "oci://")
	// The provider keeps repository_password in state, and uses Helm's own login only for a chart named NAME/CHART.
	alias, isAlias := strings.CutPrefix(config.Repository, "alias:")
	if isAlias {
		block.Repository, block.Chart = "", alias+"/"+config.Chart
	}
	switch {
	case config.Chart == "":
		b.Problems.Required("chart", config.Chart)
	case config.Repository != "" && (inRegistry || remote.IsURL(config.Chart) || strings.HasPrefix(config.Chart, ".")):
		b.Problems.Field("repository", "does not go with a chart that is a URL or a path")
	case isAlias && (alias == "" || strings.Contains(alias+config.Chart, "/")):
		b.Problems.Field("repository", "alias: takes the name given to `helm repo add`, and chart a name in that repository")
	case config.Repository != "" && !isAlias && !strings.Contains(config.Repository, "://") && !expr.Deferred(config.Repository):
		b.Problems.Field("repository", "%q is not a URL; give the URL or, if it needs the login from `helm repo add`, alias:%[1]s", config.Repository)
	case config.Repository != "" || inRegistry:
		// Helm takes anything less, such as 1.2, for a range.
		if _, err := semver.StrictNewVersion(strings.TrimPrefix(config.Version, "v")); err != nil && !expr.Deferred(config.Version) {
			b.Problems.Field("version", "must be one exact version, such as 1.2.3, so that each apply installs the same chart")
		}
	case !remote.IsURL(config.Chart):
		digest, err := copyChart(b, config, "charts/"+label, block)
		b.Problems.Add("chart", err)
		// The provider does not look at a chart's files, so a comment among the values changes the plan.
		block.Values = append(block.Values, "# chart "+digest)
	}
}

// copyChart puts a local chart in the stack's folder, which can then be applied on another machine.
func copyChart(b *kit.Builder, config Config, target string, block *tf.HelmRelease) (digest string, err error) {
	name, root := config.Chart, b.Path(config.Chart)
	info, err := os.Stat(root)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("there is no chart at %s; for a published chart, set repository too", name)
	} else if err != nil {
		return "", err
	}
	ignored := func(string, bool) bool { return false }
	if !info.IsDir() {
		target += ".tgz"
	} else if _, err := os.Stat(filepath.Join(root, "Chart.yaml")); err != nil {
		return "", fmt.Errorf("%s has no Chart.yaml", name)
	} else if ignored, err = helmIgnore(name, root); err != nil {
		return "", err
	}
	block.Chart = "./" + tf.FilesDir + "/" + target
	listing := chartListing{name: name, root: root, ignored: ignored}
	if err := listing.visit("", nil); err != nil {
		return "", err
	}
	hash, contents := sha256.New(), chartFiles{}
	for _, inner := range listing.files {
		content, err := yamldoc.ReadBytes(path.Join(name, inner), filepath.Join(root, inner))
		if err != nil {
			return "", err
		}
		_, _ = fmt.Fprintf(hash, "%s\x00%x", inner, sha256.Sum256(content))
		contents[inner] = content
	}
	if err := checkDependencies(config, contents); err != nil {
		return "", err
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:12]), addCopy(b, target, contents, block)
}

// maxChartEntries is far above what fits in a release. It ends a walk in which links lead to the same folders again and again.
const maxChartEntries = 10_000

// chartListing finds a chart's files, through links as Helm does, before any is read.
type chartListing struct {
	name, root string
	ignored    func(inner string, isDir bool) bool
	files      []string
	entries    int
	bytes      int64
}

func (l *chartListing) visit(inner string, above []fs.FileInfo) error {
	shown, full := path.Join(l.name, inner), filepath.Join(l.root, inner)
	info, err := os.Stat(full)
	if err != nil || l.ignored(inner, info.IsDir()) {
		return yamldoc.Named(shown, err)
	}
	l.entries++
	l.bytes += info.Size()
	switch {
	case l.entries > maxChartEntries || l.bytes > yamldoc.MaxFileBytes:
		return fmt.Errorf("%s is past the limit of %d files or %d MiB; list what is no part of the chart in .helmignore",
			l.name, maxChartEntries, yamldoc.MaxFileBytes>>20)
	case info.Mode().IsRegular():
		l.files = append(l.files, inner)
		return nil
	case !info.IsDir():
		return fmt.Errorf("%s is neither a file nor a folder; remove it, or list it in .helmignore", shown)
	case slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }):
		return fmt.Errorf("%s leads back to a folder that holds it; remove the link, or list it in .helmignore", shown)
	}
	entries, err := os.ReadDir(full)
	for _, entry := range entries {
		if err := l.visit(path.Join(inner, entry.Name()), append(above, info)); err != nil {
			return err
		}
	}
	return yamldoc.Named(shown, err)
}

// helmIgnore leaves out what Helm would, and what a chart at a project's root would sweep up. Helm itself
// applies the negated patterns, so with any of those the file is left to it.
func helmIgnore(name, root string) (func(inner string, isDir bool) bool, error) {
	text, err := yamldoc.ReadText(path.Join(name, ".helmignore"), filepath.Join(root, ".helmignore"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	patterns := []string{".git", ".terraform", "cdktf.out", "*.tfstate", "*.tfstate.*", ".DS_Store"}
	if !strings.Contains("\n"+text, "\n!") {
		patterns = append(patterns, strings.Split(text, "\n")...)
	}
	return func(inner string, isDir bool) bool {
		for _, pattern := range patterns {
			pattern, foldersOnly := strings.CutSuffix(strings.TrimSpace(pattern), "/")
			subject := inner
			if !strings.Contains(pattern, "/") {
				subject = path.Base(inner)
			}
			if matched, _ := path.Match(strings.TrimPrefix(pattern, "/"), subject); matched && inner != "" && (isDir || !foldersOnly) {
				return true
			}
		}
		return false
	}, nil
}
