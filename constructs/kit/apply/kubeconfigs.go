package apply

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
)

const defaultKubeconfig = "~/.kube/config"

// Kubeconfigs is what the environment says of kubeconfig files. It is read at synthesis: a backend takes no
// expression and the registry providers do not know the variable, so only then can they all agree.
type Kubeconfigs struct {
	// Variable is KUBECONFIG.
	Variable string
	// Rival is KUBE_CONFIG_PATH, which a provider's config can switch off only by naming a single file.
	Rival string
}

// KubeconfigsOfEnvironment reads the variables.
func KubeconfigsOfEnvironment() Kubeconfigs {
	return Kubeconfigs{Variable: os.Getenv("KUBECONFIG"), Rival: os.Getenv("KUBE_CONFIG_PATH")}
}

// Paths lists the files that kubectl would merge, given this as its --kubeconfig. They need not exist yet.
func (k Kubeconfigs) Paths(explicit string) []string {
	if explicit != "" {
		return []string{explicit}
	}
	var paths []string
	for _, entry := range filepath.SplitList(k.Variable) {
		// Terraform runs in another folder.
		path, err := filepath.Abs(entry)
		if entry != "" && err == nil && !slices.Contains(paths, expr.Literal(path)) {
			paths = append(paths, expr.Literal(path))
		}
	}
	if paths == nil {
		return []string{defaultKubeconfig}
	}
	return paths
}
