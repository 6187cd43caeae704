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
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/fluxstack/fluxstack/internal/bridge"
	"github.com/fluxstack/fluxstack/internal/expr"
	"github.com/fluxstack/fluxstack/internal/remote"
	"github.com/fluxstack/fluxstack/internal/tf"
	"github.com/fluxstack/fluxstack/internal/yamldoc"
)

var credentialsInURL = regexp.MustCompile(`^\w+://[^/]*@`)

const howToLogIn = "log in with `helm registry login`, or with `helm repo add NAME` and repository: alias:NAME"

func locateChart(b *bridge.Builder, config Config, label string, block *tf.HelmRelease) {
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
		digest, err := copyChart(b, config.Chart, "charts/"+label, block)
		b.Problems.Add("chart", err)
		// The provider does not look at a chart's files, so a comment among the values changes the plan.
		block.Values = append(block.Values, "# chart "+digest)
	}
}

// copyChart puts a local chart in the stack's folder, which can then be applied on another machine.
func copyChart(b *bridge.Builder, name, target string, block *tf.HelmRelease) (digest string, err error) {
	root := b.Path(name)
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
	hash := sha256.New()
	var visit func(inner string) error
	visit = func(inner string) error {
		full := filepath.Join(root, inner)
		info, err := os.Stat(full)
		switch {
		case err != nil || ignored(inner, info.IsDir()):
			return err
		case !info.IsDir():
			content, err := yamldoc.ReadBytes(path.Join(name, inner), full)
			_, _ = fmt.Fprintf(hash, "%s\x00%x", inner, sha256.Sum256(content))
			b.AddFile(path.Join(target, inner), tf.File{Content: content})
			return err
		}
		entries, err := os.ReadDir(full)
		for _, entry := range entries {
			err = errors.Join(err, visit(path.Join(inner, entry.Name())))
		}
		return err
	}
	err = visit("")
	return fmt.Sprintf("%x", hash.Sum(nil)[:12]), err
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
