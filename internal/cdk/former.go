package cdk

import (
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/input/configfile"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// Several project files and programs may share a folder, and its output. So each stack's folder says which wrote it.

const authorFile = ".fluxstack-author"

// SetStackOrigin says where a project file declares a stack.
func SetStackOrigin(stack cdktf.TerraformStack, origin problem.Position) {
	StackOf(stack).origin = origin
}

func (a *appState) folderOf(stack string) string { return filepath.Join(a.outdir, "stacks", stack) }

// author is the way from the stack's folder to its project file, or else the program's package.
func (s *Stack) author() string {
	if s.origin.File != "" {
		return s.toProject() + "/" + filepath.Base(s.origin.File)
	}
	if program, known := debug.ReadBuildInfo(); known {
		return program.Path
	}
	return "a Go program"
}

// claimFolders names the author in the folders of stacks that were just written, and removes those of former stacks.
func (a *appState) claimFolders(written ...*Stack) error {
	for _, s := range written {
		if err := files.Write(filepath.Join(a.folderOf(s.Name), authorFile), []byte(s.author()+"\n"), files.Public); err != nil {
			return err
		}
	}
	return a.removeFormerStacks()
}

// authorOf is empty for a stack that has no folder, or whose folder does not say.
func (a *appState) authorOf(stack string) string {
	content, _ := os.ReadFile(filepath.Join(a.folderOf(stack), authorFile))
	return strings.TrimSpace(string(content))
}

func (a *appState) isAuthor(author string) bool {
	return slices.ContainsFunc(a.stacks, func(s *Stack) bool { return s.author() == author })
}

// isGone reports whether neither the App nor another project in dir has a stack, as far as anything there tells.
func (a *appState) isGone(stack, dir string) bool {
	if author := a.authorOf(stack); author != "" && !a.isAuthor(author) {
		return false
	}
	return !a.hasStack(stack) && !isInProjectFile(stack, dir)
}

// hasStack also sees the stacks that hold none of our constructs.
func (a *appState) hasStack(name string) bool {
	if slices.Contains(a.leftOut, name) {
		return true
	}
	return slices.ContainsFunc(*cdktf.App_Of(a.stacks[0].stack).Node().FindAll(""), func(c constructs.IConstruct) bool {
		return *c.Node().Id() == name && *cdktf.TerraformStack_IsStack(c)
	})
}

func isInProjectFile(stack, dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		if extension := filepath.Ext(entry.Name()); extension != ".yaml" && extension != ".yml" {
			return false
		}
		// What cannot be read is no project file.
		text, _ := yamldoc.ReadText(entry.Name(), filepath.Join(dir, entry.Name()))
		root, _ := configfile.Parse(entry.Name(), text)
		if root == nil {
			return false
		}
		_, stacks := yamldoc.Child(root, "stacks")
		if stacks == nil {
			return false
		}
		key, _ := yamldoc.Child(stacks, stack)
		return key != nil
	})
}

// removeFormerStacks removes the folders of the stacks that the App once had, since they hold Secrets' values and could
// still be applied. One stays while Terraform may need it to destroy what a local state holds.
func (a *appState) removeFormerStacks() (err error) {
	folders, _ := os.ReadDir(filepath.Join(a.outdir, "stacks"))
	for _, folder := range folders {
		name := folder.Name()
		if slices.ContainsFunc(a.stacks, func(s *Stack) bool { return s.Name == name }) {
			continue
		}
		if a.isAuthor(a.authorOf(name)) && !a.hasStack(name) && !a.holdsState(name) {
			err = errors.Join(err, os.RemoveAll(a.folderOf(name)))
		}
	}
	return err
}

// holdsState reports whether there is state in a stack's folder, or in its default place.
func (a *appState) holdsState(stack string) bool {
	entries, _ := os.ReadDir(a.folderOf(stack))
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.Contains(entry.Name(), ".tfstate") }) {
		return true
	}
	return resourcesIn(filepath.Join(a.dir, StateFile(stack))) != nil
}
