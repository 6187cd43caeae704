package cdk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// LeaveOut has an App neither plan nor write these stacks, and keep what it wrote of them before. They need not be in
// the App; one that is there only tells the others what it declares.
func LeaveOut(scope constructs.Construct, names ...string) error {
	return Guard(func() error {
		app := appOf(scope)
		app.leftOut = append(app.leftOut, names...)
		return nil
	})
}

func (s *Stack) isLeftOut() bool { return slices.Contains(s.app.leftOut, s.Name) }

// chosen lists the stacks to plan and write.
func (a *appState) chosen() []*Stack {
	return slices.DeleteFunc(slices.Clone(a.stacks), (*Stack).isLeftOut)
}

const manifestFile = "manifest.json"

// publishManifest keeps the entries of the stacks that were left out, by which the cdktf CLI finds them.
func (a *App) publishManifest() error {
	draft, published := filepath.Join(a.Draft, manifestFile), filepath.Join(a.Outdir(), manifestFile)
	if a.state.leftOut == nil {
		return os.Rename(draft, published)
	}
	manifest, err := tfdoc.Read(draft)
	if err != nil {
		return err
	}
	earlier, err := tfdoc.Read(published)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, name := range a.state.leftOut {
		if entry := kube.Map(earlier).Get("stacks", name); entry != nil {
			manifest = kube.Map(manifest).With(entry, "stacks", name)
		}
	}
	return files.Stream(published, files.Public, func(out *os.File) error { return tfdoc.Write(out, manifest) })
}
