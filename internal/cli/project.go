package cli

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/cli/report"
	"github.com/fluxstack/fluxstack/internal/input/source"
	"github.com/fluxstack/fluxstack/stacks"
)

// projectCommand is a command that works on a built project.
type projectCommand struct {
	cobra.Command
	file    string
	options cdk.AppOptions
}

func newProjectCommand(command *cobra.Command, run func(*projectCommand, *cdk.App) error) *projectCommand {
	p := &projectCommand{Command: *command}
	p.Flags().StringVarP(&p.file, "file", "f", stacks.FileName, "the project file")
	_ = p.MarkFlagFilename("file", "yaml", "yml")
	p.RunE = func(_ *cobra.Command, args []string) error {
		project, err := stacks.Load(p.file)
		if err != nil {
			return err
		}
		go parseAhead(project, args)
		p.options.Dir, p.options.Sealed = project.Dir, true
		app, err := cdk.NewApp(p.options)
		if err != nil {
			return err
		}
		defer app.Close()
		if _, err := project.Build(app.App, args...); err != nil {
			return err
		}
		return run(p, app)
	}
	return p
}

// parseAhead reads the YAML while Node starts. Faults are found again when the sets are built.
func parseAhead(project *stacks.Project, names []string) {
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(project.Stacks))
	}
	seen := map[string]bool{}
	for _, name := range names {
		for _, set := range project.Stacks[name].Manifests {
			finder := source.Finder{Dir: project.Dir, Exclude: set.Exclude}
			for _, s := range set.Sources {
				if s.Path != "" && !seen[s.Path] {
					seen[s.Path] = true
					_ = cdk.Guard(func() error {
						_, err := finder.Disk(s.Path)
						return err
					})
				}
			}
		}
	}
}

func noStacks(command *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s works on every stack, and takes no %q; name a project file with -f",
			command.Name(), args[0])
	}
	return nil
}

func synthCommand() *cobra.Command {
	p := newProjectCommand(&cobra.Command{
		Use: "synth [STACK...]", Short: "Write Terraform JSON for the named stacks, or for all",
		Example: "  fluxstack synth\n  fluxstack synth dev\n  fluxstack synth -f platform/fluxstack.yaml -o build",
	}, func(p *projectCommand, app *cdk.App) error {
		return report.Publish(p.OutOrStdout(), app)
	})
	p.options.Publishes = true
	p.Flags().StringVarP(&p.options.Outdir, "output", "o", "",
		"the output folder (default cdktf.out beside the project file)")
	_ = p.MarkFlagDirname("output")
	return p.completingStacks()
}

func (p *projectCommand) completingStacks() *cobra.Command {
	p.ValidArgsFunction = func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		project, err := stacks.Load(p.file)
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return slices.Sorted(maps.Keys(project.Stacks)), cobra.ShellCompDirectiveNoFileComp
	}
	return &p.Command
}

func listCommand() *cobra.Command {
	var asJSON bool
	p := newProjectCommand(&cobra.Command{
		Use: "list [STACK...]", Short: "List each object in apply order, with its source and address",
		Example: "  fluxstack list dev\n  fluxstack list --json | jq -r '.[].address'",
	}, func(p *projectCommand, app *cdk.App) error {
		picked, err := app.Assemble()
		switch {
		case err != nil:
			return err
		case asJSON:
			return report.JSON(p.OutOrStdout(), report.Rows(picked))
		}
		return report.List(p.OutOrStdout(), report.Rows(picked))
	})
	p.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return p.completingStacks()
}

func graphCommand() *cobra.Command {
	return newProjectCommand(&cobra.Command{
		Use: "graph [STACK...]", Short: "Print what waits for what, as a Mermaid flowchart",
		Example: "  fluxstack graph dev > order.mmd",
	}, func(p *projectCommand, app *cdk.App) error {
		picked, err := app.Assemble()
		if err != nil {
			return err
		}
		return report.Graph(p.OutOrStdout(), picked)
	}).completingStacks()
}
