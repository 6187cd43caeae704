package kit

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// Dir is the folder that a user's relative paths start from.
func (b *Builder) Dir() string { return b.node.Stack.Dir }

// Path returns where a user's path points.
func (b *Builder) Path(name string) string { return files.Resolve(b.Dir(), name) }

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

// Download returns what a URL holds, as pinned in fluxstack.lock.
func (b *Builder) Download(url string) ([]byte, error) { return b.node.Stack.Remote.URL(url) }

// HostKeys returns the SSH keys of host:port as pinned in fluxstack.lock, from a URL or, with none, from the host.
func (b *Builder) HostKeys(address, url string) (string, error) {
	return b.node.Stack.Remote.HostKeys(address, url)
}

// Kubeconfigs returns what the environment of this synthesis says of kubeconfig files.
func (b *Builder) Kubeconfigs() apply.Kubeconfigs { return b.node.Stack.Kubeconfigs() }
