package cli_test

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/cli"
	"github.com/fluxstack/fluxstack/internal/delivery"
)

const asProgram = "FLUXSTACK_TEST_AS_PROGRAM"

// TestMain lets the test binary stand in for the program, so that tests see all that Node prints too.
func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		// No test here runs Terraform, so none needs a provider that works.
		delivery.ActAsProvider(nil)
		os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

// run takes a command line of words, which may start with NAME=value.
func run(t *testing.T, dir, line string) (stdout, stderr string, status int) {
	t.Helper()
	program, err := os.Executable()
	testkit.OK(t, err)
	words := strings.Fields(line)
	environment := append(os.Environ(), asProgram+"=1", "CDKTF_OUTDIR=", "TERRAFORM_BINARY_NAME=", "FLUXSTACK_LOCK=")
	for len(words) > 0 && strings.Contains(words[0], "=") {
		environment = append(environment, words[0])
		words = words[1:]
	}
	var out, errs strings.Builder
	command := exec.CommandContext(t.Context(), program, words...)
	command.Dir, command.Env = dir, environment
	command.Stdout, command.Stderr = &out, &errs
	err = command.Run()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errs.String(), command.ProcessState.ExitCode()
}

func succeeds(t *testing.T, dir, line string) string {
	t.Helper()
	stdout, stderr, status := run(t, dir, line)
	if status != 0 || stderr != "" {
		t.Fatalf("%s: status %d\n%s", line, status, stderr)
	}
	return stdout
}

func fails(t *testing.T, dir, line, want string) {
	t.Helper()
	stdout, stderr, status := run(t, dir, line)
	noisy := regexp.MustCompile(`goroutine|panic|\n\s+at |\x1b`).MatchString(stderr)
	if status != 1 || stdout != "" || !strings.Contains(stderr, want) || noisy {
		t.Errorf("%s: status %d, want a plain error with %q\n%s%s", line, status, want, stdout, stderr)
	}
}

func TestCommandsWithoutAProjectNeedNoNode(t *testing.T) {
	dir := t.TempDir()
	testkit.Contains(t, succeeds(t, dir, "PATH= version"), "fluxstack ", runtime.GOOS)
	testkit.Contains(t, succeeds(t, dir, "PATH= completion bash"), "bash completion")
	testkit.Contains(t, succeeds(t, dir, "PATH= --help"), "Examples:")
	testkit.Equal(t, succeeds(t, dir, "PATH= schema"), testkit.Read(t, "fluxstack.schema.json"))
}

func TestAWrongCommandLineSaysWhatToDo(t *testing.T) {
	dir := t.TempDir()
	fails(t, dir, "", "fluxstack init .")
	fails(t, dir, "synht", "synth")
	fails(t, dir, "list --jsn", "fluxstack list --help")
	fails(t, dir, "init", "name one folder")
	fails(t, dir, "lock dev", "works on every stack")
	fails(t, dir, "completion tcsh", "name a shell: bash")
	// An unset shell variable gives an empty argument.
	t.Chdir(dir)
	testkit.Equal(t, cli.Run([]string{"init", ""}, io.Discard, io.Discard), 1)
}
