// Package cli is the command line.
package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/cli/report"
)

// Run runs one command, and returns the exit status.
func Run(args []string, stdout, stderr io.Writer) int {
	root := synthCommand()
	root.Use = "fluxstack"
	root.Short = "Take a Kubernetes cluster from empty to GitOps, with plain Terraform"
	root.Long = root.Short + ".\n\nfluxstack writes Terraform JSON, which terraform, tofu or cdktf deploy applies. " +
		"With no command, it synthesizes."
	root.Example = "  fluxstack init platform && cd platform\n  fluxstack synth\n  cdktf deploy dev"
	root.Args, root.ValidArgsFunction = nil, nil
	root.Version = version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	root.AddCommand(synthCommand(), initCommand(), listCommand(), graphCommand(),
		lockCommand(), schemaCommand(), versionCommand())
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletion(root)
	defer cdk.Stop()
	if err := root.Execute(); err != nil {
		_, _ = fmt.Fprintln(stderr, report.Error(stderr, err))
		return 1
	}
	return 0
}

// addCompletion makes an unknown shell an error. cobra would print help where a script is expected, and succeed.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Args = cobra.ArbitraryArgs
		completion.RunE = func(*cobra.Command, []string) error {
			return errors.New("name a shell: bash, zsh, fish or powershell")
		}
	}
}

const unreleased = "(devel)"

// version is what go install or go build stamped.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return unreleased
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Example: "  fluxstack version", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(command.OutOrStdout(), "fluxstack %s, %s %s/%s\n",
				version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
