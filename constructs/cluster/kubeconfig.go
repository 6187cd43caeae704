package cluster

import (
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// absentKubeconfig stands in for a file that the apply has yet to write. An empty one would send the provider
// to the cluster that Terraform itself runs in. Nothing can listen on port 0, and errors quote the path.
const absentKubeconfig = emptyKubeconfig + `current-context: absent
clusters:
- name: absent
  cluster: {server: "https://127.0.0.1:0/the-kubeconfig-does-not-exist"}
contexts:
- name: absent
  context: {cluster: absent}
`

func connectByKubeconfig(b *kit.Builder, config Config) tf.Connection {
	connection := tf.Connection{Context: config.Context}
	paths := b.Kubeconfigs().Paths(config.Kubeconfig)
	if len(paths) == 1 {
		connection.Kubeconfig = b.TerraformPath(paths[0])
		return connection
	}
	if b.Kubeconfigs().Rival != "" {
		b.Problems.Field("", "KUBECONFIG lists several files, "+
			"and the registry providers would prefer KUBE_CONFIG_PATH; unset one of them, or set kubeconfig")
	}
	connection.Kubeconfigs = expr.Value("[%s]", expr.Join(quoted(b, paths)))
	return connection
}

func quoted(b *kit.Builder, paths []string) (expressions []expr.Expr) {
	for _, path := range paths {
		expressions = append(expressions, expr.Quote(b.TerraformPath(path)))
	}
	return expressions
}

// followedVariable is the KUBECONFIG that the connection was made for, or nil if that plays no part.
func followedVariable(b *kit.Builder, config Config) *string {
	if config.Kubeconfig != "" || config.Context == "" && !config.CurrentContext {
		return nil
	}
	return new(expr.Literal(b.Kubeconfigs().Variable))
}

// withExistingFiles is for the kubernetes provider, which from 3.2.1 on refuses a path with no file behind it.
func withExistingFiles(b *kit.Builder, config Config, connection tf.Connection) tf.Connection {
	switch {
	case connection.Kubeconfigs != "":
		// If there is none at all, the refusal is right.
		const existing = "coalescelist([for file in %s : file if try(fileexists(file), false)], %[1]s)"
		connection.Kubeconfigs = expr.Value(existing, expr.Quote(connection.Kubeconfigs))
	case expr.Deferred(config.Kubeconfig):
		absent := b.AddFile("absent.kubeconfig", []byte(absentKubeconfig))
		const choice = "fileexists(pathexpand(%s)) ? %s : %s"
		path := expr.Quote(connection.Kubeconfig)
		connection.Kubeconfig = expr.Ref(choice, path, path, expr.Quote(absent))
		connection.Context = expr.Ref(choice, path, expr.Quote(connection.Context), expr.Quote(""))
	}
	return connection
}

// withMirroredFiles is for the kubectl provider, in which the last file to define a name wins. In a list that
// reads the same from both ends, first and last are the same file.
func withMirroredFiles(connection tf.Connection) tf.Connection {
	if connection.Kubeconfigs != "" {
		connection.Kubeconfigs = expr.Value("concat(%s, reverse(%[1]s))", expr.Quote(connection.Kubeconfigs))
	}
	return connection
}
