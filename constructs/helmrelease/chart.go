package helmrelease

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/helmchart"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

func locateChart(b *kit.Builder, config Config, label string, block *tf.HelmRelease) {
	reference := helmchart.Reference{Repository: config.Repository, Chart: config.Chart, Version: config.Version}
	if problems := reference.Check(); problems != nil {
		b.Problems.Add("", problems)
		return
	}
	block.Repository, block.Chart, block.Version = config.Repository, config.Chart, config.Version
	// The provider keeps repository_password in state, and uses Helm's own login only for a chart named NAME/CHART.
	if alias, isAlias := strings.CutPrefix(config.Repository, "alias:"); isAlias {
		block.Repository, block.Chart = "", alias+"/"+config.Chart
	}
	if reference.IsLocal() {
		digest, err := copyChart(b, config, "charts/"+label, block)
		b.Problems.Add("chart", err)
		// The provider does not look at a chart's files, so a comment among the values changes the plan.
		block.Values = append(block.Values, "# chart "+digest)
	}
}

// copyChart puts a local chart in the stack's folder, which can then be applied on another machine.
func copyChart(b *kit.Builder, config Config, target string, block *tf.HelmRelease) (digest string, err error) {
	names, err := helmchart.List(b, config.Chart, copiedRules)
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

var (
	negation         = regexp.MustCompile(`(?m)^!`)
	indentedNegation = regexp.MustCompile(`(?m)^[ \t]+!.*`)
	stars            = regexp.MustCompile(`\*+`)
)

// copiedRules says what to leave out of the copy. Helm reads the copied .helmignore again, so negated patterns are
// left to it, and so is refusing **. A change in what is copied would upgrade every release of the chart.
func copiedRules(text string) string {
	if negation.MatchString(text) {
		return ""
	}
	return stars.ReplaceAllString(indentedNegation.ReplaceAllString(text, ""), "*")
}
