package kit

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/input/remote"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// Dir is the folder that a user's relative paths start from.
func (b *Builder) Dir() string { return b.node.Stack.Dir }

// Path returns where a user's path points.
func (b *Builder) Path(name string) string { return files.Resolve(b.Dir(), name) }

// MaxFileBytes is the size of the largest file that is read or downloaded.
const MaxFileBytes = yamldoc.MaxFileBytes

// ReadFile returns a user's file as it is. Like the others here, it calls the file by the user's name in errors.
func (b *Builder) ReadFile(name string) ([]byte, error) { return yamldoc.ReadBytes(name, b.Path(name)) }

// ReadText returns a user's file as UTF-8 with Unix line ends. It refuses one that is binary or still encrypted.
// Pass the text through expr.Literal before it goes into an object or a resource.
func (b *Builder) ReadText(name string) (string, error) { return yamldoc.ReadText(name, b.Path(name)) }

// ReadDir lists a user's folder, sorted by name.
func (b *Builder) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(b.Path(name))
	return entries, yamldoc.Named(name, err)
}

// Stat describes a user's file or folder, through any links.
func (b *Builder) Stat(name string) (fs.FileInfo, error) {
	info, err := os.Stat(b.Path(name))
	return info, yamldoc.Named(name, err)
}

// TerraformPath returns text that stands for a user's path as Terraform, in the stack's folder, must spell it.
func (b *Builder) TerraformPath(name string) string {
	if expr.Deferred(name) {
		return name
	}
	if !slices.Contains(b.node.Reads, name) {
		b.node.Reads = append(b.node.Reads, name)
	}
	switch {
	case filepath.IsAbs(name):
		return name
	case strings.HasPrefix(name, "~/"):
		return expr.Ref("pathexpand(%s)", expr.Quote(name))
	}
	b.document().Locals[tfdoc.ProjectLocal] = ""
	return expr.Ref("local."+tfdoc.ProjectLocal) + "/" + path.Clean(filepath.ToSlash(name))
}

// IsURL reports whether a location is for Download, and so no path.
func IsURL(location string) bool { return remote.IsURL(location) }

// Download returns what a URL holds, as pinned in fluxstack.lock.
func (b *Builder) Download(url string) ([]byte, error) { return b.node.Stack.Remote.URL(url) }

// HostKeys returns the SSH keys of host:port as pinned in fluxstack.lock, from a URL or, with none, from the host.
func (b *Builder) HostKeys(address, url string) (string, error) {
	return b.node.Stack.Remote.HostKeys(address, url)
}

// Kubeconfigs returns what the environment of this synthesis says of kubeconfig files.
func (b *Builder) Kubeconfigs() apply.Kubeconfigs { return b.node.Stack.Kubeconfigs() }
