package cli

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/cli/report"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/stacks"
)

// The starter is a package of this module, so its code and its snapshot are tested with the rest.
//
//go:embed starter
var starter embed.FS

const (
	modulePath = "github.com/fluxstack/fluxstack"
	gitignore  = "cdktf.out/\n*.tfstate\n*.tfstate.*\n*.tfvars\n.terraform/\nterraform.d/\n"
	cdktfJSON  = "{\n  \"language\": \"go\",\n  \"app\": %q,\n  \"sendCrashReports\": \"false\"\n}\n"
)

func initCommand() *cobra.Command {
	var inGo bool
	command := &cobra.Command{
		Use: "init DIR", Short: "Start a project that synthesizes as it stands",
		Example: "  fluxstack init platform\n  fluxstack init --go platform",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("name one folder, such as `fluxstack init platform` or `fluxstack init .`")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error { return initProject(command, args[0], inGo) },
	}
	command.Flags().BoolVar(&inGo, "go", false, "start a Go program with a snapshot test, instead of a project file")
	return command
}

func initProject(command *cobra.Command, dir string, inGo bool) error {
	content, err := starterFiles(dir, inGo)
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(content))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s already exists, and init overwrites nothing", filepath.Join(dir, name))
		}
	}
	if err := writeProject(dir, names, content); err != nil {
		return fmt.Errorf("%w; init wrote no files", err)
	}
	edit, next := stacks.FileName, "fluxstack synth"
	if inGo {
		edit, next = "main.go", "go run . && go test ./..."
		tidy := exec.CommandContext(command.Context(), "go", "mod", "tidy")
		tidy.Dir = dir
		tidy.Stderr = command.ErrOrStderr()
		if err := tidy.Run(); err != nil {
			return fmt.Errorf("wrote the project to %s, but `go mod tidy` failed there: %w", dir, err)
		}
	}
	_, err = fmt.Fprintf(command.OutOrStdout(),
		"Wrote %s and .gitignore\nPut your kubeconfig contexts and repository in %s.\nNext: cd %s && %s\n",
		strings.Join(names, ", "), edit, report.ShellWord(dir), next)
	return err
}

// writeProject writes all of the files or none, since a second init would refuse to overwrite the first few.
func writeProject(dir string, names []string, content map[string][]byte) (err error) {
	defer func() {
		if err != nil {
			for _, name := range names {
				_ = os.Remove(filepath.Join(dir, name))
			}
		}
	}()
	for _, name := range names {
		if err := files.Write(filepath.Join(dir, name), content[name], files.Public); err != nil {
			return err
		}
	}
	return extendGitignore(filepath.Join(dir, ".gitignore"))
}

func starterFiles(dir string, inGo bool) (map[string][]byte, error) {
	content := map[string][]byte{schemaFile: schema, "cdktf.json": fmt.Appendf(nil, cdktfJSON, "fluxstack synth")}
	if inGo {
		goMod, err := goModFor(dir)
		if err != nil {
			return nil, err
		}
		content = map[string][]byte{"go.mod": goMod, "cdktf.json": fmt.Appendf(nil, cdktfJSON, "go run .")}
	}
	err := fs.WalkDir(starter, "starter", func(name string, entry fs.DirEntry, err error) error {
		inner := strings.TrimPrefix(name, "starter/")
		forGo := path.Ext(inner) == ".go" || path.Dir(inner) == "testdata"
		if err == nil && !entry.IsDir() && (path.Dir(inner) == "manifests" || forGo == inGo) {
			content[inner], err = starter.ReadFile(name)
		}
		return err
	})
	return content, err
}

// goModFor requires the version that is running. A build from a changed checkout has none, so it points there.
func goModFor(dir string) ([]byte, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	name := strings.Trim(kube.Slug(filepath.Base(absolute), '-')+"-stacks", "-")
	head := fmt.Sprintf("module example.com/%s\n\ngo 1.26.0\n\nrequire %s ", name, modulePath)
	if running := version(); running != unreleased && !strings.HasSuffix(running, "+dirty") {
		return []byte(head + running + "\n"), nil
	}
	_, thisFile, _, _ := runtime.Caller(0)
	checkout := filepath.Join(thisFile, "..", "..", "..")
	if _, err := os.Stat(filepath.Join(checkout, "go.mod")); err != nil {
		return nil, fmt.Errorf("this build has no version, and its source is gone; "+
			"install one with `go install %s@latest`", modulePath)
	}
	return fmt.Appendf(nil, "%sv0.0.0\n\nreplace %s => %q\n", head, modulePath, checkout), nil
}

func extendGitignore(name string) error {
	existing, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text := string(existing)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	for line := range strings.Lines(gitignore) {
		if !slices.Contains(strings.Fields(text), strings.TrimSpace(line)) {
			text += line
		}
	}
	return files.Write(name, []byte(text), files.Public)
}
