package helmrelease

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/safeurl"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

const holdsCredentials = "holds credentials, which would land in state and in plans; leave out all up to the @, " +
	"and log in with `helm registry login`, or with `helm repo add NAME` and repository: alias:NAME"

func locateChart(b *kit.Builder, config Config, label string, block *tf.HelmRelease) {
	inRepository, inChart := safeurl.HoldsCredentials(config.Repository), safeurl.HoldsCredentials(config.Chart)
	if inRepository || inChart {
		// The other checks quote what they refuse.
		b.Refuse(holdsCredentials, map[string]bool{"repository": inRepository, "chart": inChart})
		return
	}
	block.Repository, block.Chart, block.Version = config.Repository, config.Chart, config.Version
	inRegistry := strings.HasPrefix(config.Chart, "oci://")
	// The provider keeps repository_password in state, and uses Helm's own login only for a chart named NAME/CHART.
	alias, isAlias := strings.CutPrefix(config.Repository, "alias:")
	if isAlias {
		block.Repository, block.Chart = "", alias+"/"+config.Chart
	}
	switch {
	case config.Chart == "":
		b.Problems.Required("chart", config.Chart)
	case config.Repository != "" && (inRegistry || kit.IsURL(config.Chart) || strings.HasPrefix(config.Chart, ".")):
		b.Problems.Field("repository", "does not go with a chart that is a URL or a path")
	case isAlias && (alias == "" || strings.Contains(alias+config.Chart, "/")):
		b.Problems.Field("repository",
			"alias: takes the name given to `helm repo add`, and chart a name in that repository")
	case config.Repository != "" && !isAlias && !mayBeURL(config.Repository):
		b.Problems.Field("repository", "%q is not a URL; "+
			"give the URL or, if it needs the login from `helm repo add`, alias:%[1]s", config.Repository)
	case config.Repository != "" || inRegistry:
		// Helm takes anything less, such as 1.2, for a range.
		_, err := semver.StrictNewVersion(strings.TrimPrefix(config.Version, "v"))
		if err != nil && !expr.Deferred(config.Version) {
			b.Problems.Field("version",
				"must be one exact version, such as 1.2.3, so that each apply installs the same chart")
		}
	case !kit.IsURL(config.Chart):
		digest, err := copyChart(b, config, "charts/"+label, block)
		b.Problems.Add("chart", err)
		// The provider does not look at a chart's files, so a comment among the values changes the plan.
		block.Values = append(block.Values, "# chart "+digest)
	}
}

func mayBeURL(text string) bool { return strings.Contains(text, "://") || expr.Deferred(text) }

// copyChart puts a local chart in the stack's folder, which can then be applied on another machine.
func copyChart(b *kit.Builder, config Config, target string, block *tf.HelmRelease) (digest string, err error) {
	names, err := listChart(b, config.Chart)
	if err != nil {
		return "", err
	}
	hash, contents := sha256.New(), chartFiles{}
	for _, inner := range names {
		content, err := b.ReadFile(path.Join(config.Chart, inner))
		if err != nil {
			return "", err
		}
		_, _ = fmt.Fprintf(hash, "%s\x00%x", inner, sha256.Sum256(content))
		contents[inner] = content
	}
	if err := checkDependencies(config, contents); err != nil {
		return "", err
	}
	if _, isArchive := contents[""]; isArchive {
		target += ".tgz"
	}
	block.Chart = "./" + tf.FilesDir + "/" + target
	return fmt.Sprintf("%x", hash.Sum(nil)[:12]), addCopy(b, target, contents, block)
}

// listChart returns the paths of a chart's files. An archive is the one file with no path.
func listChart(b *kit.Builder, name string) ([]string, error) {
	info, err := b.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no chart at %s; for a published chart, set repository too", name)
	} else if err != nil {
		return nil, err
	}
	listing := chartListing{Builder: b, name: name, rules: ignore.Empty()}
	if info.IsDir() {
		if _, err := b.Stat(path.Join(name, "Chart.yaml")); err != nil {
			return nil, fmt.Errorf("%s has no Chart.yaml", name)
		}
		listing.rules, err = ignoreRules(b, path.Join(name, ignore.HelmIgnore))
		if err != nil {
			return nil, err
		}
	}
	err = listing.visit("", nil)
	return listing.files, err
}

// maxChartEntries is far above what fits in a release. It ends a walk in which links lead to the same folders again
// and again.
const maxChartEntries = 10_000

// chartListing finds a chart's files, through links as Helm does, before any is read.
type chartListing struct {
	*kit.Builder
	name    string
	rules   *ignore.Rules
	files   []string
	entries int
	bytes   int64
}

func (l *chartListing) visit(inner string, above []fs.FileInfo) error {
	shown := path.Join(l.name, inner)
	info, err := l.Stat(shown)
	if err != nil || l.rules.Ignore(inner, info) {
		return err
	}
	l.entries++
	l.bytes += info.Size()
	switch {
	case l.entries > maxChartEntries || l.bytes > kit.MaxFileBytes:
		const advice = "list what is no part of the chart in .helmignore"
		return fmt.Errorf("%s is past the limit of %d files or %d MiB; %s",
			l.name, maxChartEntries, kit.MaxFileBytes>>20, advice)
	case info.Mode().IsRegular():
		l.files = append(l.files, inner)
		return nil
	case !info.IsDir():
		return fmt.Errorf("%s is neither a file nor a folder; remove it, or list it in .helmignore", shown)
	case slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }):
		return fmt.Errorf("%s leads back to a folder that holds it; remove the link, or list it in .helmignore", shown)
	}
	entries, err := l.ReadDir(shown)
	for _, entry := range entries {
		if err := l.visit(path.Join(inner, entry.Name()), append(above, info)); err != nil {
			return err
		}
	}
	return err
}

// alwaysIgnored is what a chart at a project's root would sweep up.
const alwaysIgnored = ".git\n.terraform\ncdktf.out\n*.tfstate\n*.tfstate.*\n.DS_Store\n"

var (
	negation         = regexp.MustCompile(`(?m)^!`)
	indentedNegation = regexp.MustCompile(`(?m)^[ \t]+!.*`)
	stars            = regexp.MustCompile(`\*+`)
)

// ignoreRules says what to leave out of the copy. Helm reads the copied .helmignore again, so negated patterns are
// left to it, and so is refusing **. A change in what is copied would upgrade every release of the chart.
func ignoreRules(b *kit.Builder, name string) (*ignore.Rules, error) {
	text, err := b.ReadText(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if negation.MatchString(text) {
		text = ""
	}
	text = indentedNegation.ReplaceAllString(text, "")
	text = stars.ReplaceAllString(text, "*")
	rules, err := ignore.Parse(strings.NewReader(alwaysIgnored + text))
	if err != nil {
		return nil, problem.InFile(problem.Position{File: name}, "%v", err)
	}
	return rules, nil
}
