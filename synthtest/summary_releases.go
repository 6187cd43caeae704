package synthtest

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/internal/plan"
)

// chartDigest starts the entry of a release's values that changes with any file of a local chart.
const chartDigest = "# chart "

func (s *Stack) releaseEntry(u *plan.Unit) entry {
	release, block, shown := u.Release, u.Release.Block(), fields{}
	shown.add("repository", s.text(block.Repository))
	shown.add("chart", s.chart(u))
	shown.add("version", s.text(block.Version))
	shown.addOff("createNamespace", block.CreateNamespace)
	shown.addOff("wait", block.Wait)
	shown.addOff("hooks", !block.SkipHooks)
	shown.addOff("validation", !block.SkipValidation)
	shown.add("waitForJobs", block.WaitForJobs)
	shown.add("atomic", block.Atomic)
	shown.add("adopt", block.TakeOwnership)
	shown.addDuration("timeout", time.Duration(block.Timeout)*time.Second)
	shown.add("leaveFields", s.asData(release.LeaveFields))
	secrets := fields{}
	for _, name := range release.SecretNames {
		secrets[s.text(name)] = hidden
	}
	shown.add("secretValues", secrets)

	var values map[string]any
	var unread []string
	for _, document := range block.Values {
		if data, isMap := s.values(document).(map[string]any); isMap {
			values = jsondata.Merge(values, data)
		} else if !strings.HasPrefix(document, chartDigest) {
			unread = append(unread, s.text(document))
		}
	}
	shown.add("values", values)
	shown.add("moreValues", unread)
	title := s.text("Release " + block.Namespace + "/" + block.Name)
	return entry{cluster: u.Cluster.Name, rank: releaseRank, title: title, fields: shown}
}

// values reads a document of values, or returns something other than a map.
func (s *Stack) values(document string) any {
	var expressions []string
	text := expr.WithSlots(document, func(slot expr.Expr) string {
		expressions = append(expressions, s.text(expr.Expr(encodedValue.ReplaceAllString(string(slot), "$1$2")).Text()))
		return standInFor(len(expressions) - 1)
	})
	return withExpressions(parse(text), expressions)
}

var encodedValue = regexp.MustCompile(`(?s)^jsonencode\((?:tostring\((.*)\)|(.*))\)$`)

// chart names a published chart, or gives the digest of a local one.
func (s *Stack) chart(u *plan.Unit) string {
	block, all, isLocal := u.Release.Block(), sha256.New(), false
	for _, document := range block.Values {
		// This one is of the user's files, while our copy of them may change with fluxstack's version.
		if sum, found := strings.CutPrefix(document, chartDigest); found {
			return "local, " + sum
		}
	}
	for _, name := range slices.Sorted(maps.Keys(u.Terraform.Files)) {
		if inner, isInChart := inChart(u, name); isInChart {
			isLocal = true
			_, _ = fmt.Fprintln(all, inner, digest(u.Terraform.Files[name].Content)) // it writes to memory
		}
	}
	if isLocal {
		return fmt.Sprintf("local, %.12x", all.Sum(nil))
	}
	return s.text(block.Chart)
}

// inChart returns the path of one of a construct's files in the chart of its release.
func inChart(u *plan.Unit, file string) (inner string, isInChart bool) {
	if u.Release == nil {
		return "", false
	}
	return strings.CutPrefix(file+"/", path.Clean(u.Release.Block().Chart)+"/")
}
