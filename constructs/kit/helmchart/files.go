package helmchart

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// List returns the paths of a local chart's files. An archive is the one file with no path. editRules takes the text
// of .helmignore, and returns the rules to follow.
func List(b *kit.Builder, name string, editRules func(string) string) ([]string, error) {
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
		listing.rules, err = ignoreRules(b, path.Join(name, ignore.HelmIgnore), editRules)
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

func ignoreRules(b *kit.Builder, name string, edit func(string) string) (*ignore.Rules, error) {
	text, err := b.ReadText(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules, err := ignore.Parse(strings.NewReader(alwaysIgnored + edit(text)))
	if err != nil {
		return nil, problem.InFile(problem.Position{File: name}, "%v", err)
	}
	return rules, nil
}
