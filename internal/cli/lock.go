package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/cli/report"
	"github.com/fluxstack/fluxstack/internal/input/remote"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func lockCommand() *cobra.Command {
	p := newProjectCommand(&cobra.Command{
		Use: "lock", Args: noStacks,
		Short:   "Accept what URLs, chart repositories and scanned hosts serve now, and pin it in " + remote.LockName,
		Example: "  fluxstack lock && git diff " + remote.LockName,
	}, func(p *projectCommand, app *cdk.App) error {
		used, unused, err := app.Lock().Count()
		if err != nil {
			return err
		}
		summary := report.Count(used, "remote input") + " pinned"
		if other := otherProject(p.file); other != "" && unused > 0 {
			summary += fmt.Sprintf("; kept %s, which %s may use", report.Count(unused, "other pin"), other)
		} else if err := app.Lock().Prune(); err != nil {
			return err
		}
		_, err = fmt.Fprintln(p.OutOrStdout(), summary)
		return err
	})
	p.options.LockMode = remote.Update
	return &p.Command
}

// stacksKey finds a project file even while that has faults.
var stacksKey = regexp.MustCompile(`\bstacks["']?\s*:`)

// otherProject returns the name of a project file or Go program that shares a project's folder, and so its lock file.
func otherProject(file string) string {
	entries, _ := os.ReadDir(filepath.Dir(file))
	for _, entry := range entries {
		name := entry.Name()
		switch strings.ToLower(filepath.Ext(name)) {
		case ".go":
			return name
		case ".yaml", ".yml", ".json":
			if name == filepath.Base(file) || name == schemaFile {
				continue
			}
			text, _ := yamldoc.ReadText(name, filepath.Join(filepath.Dir(file), name))
			if stacksKey.MatchString(text) {
				return name
			}
		}
	}
	return ""
}
