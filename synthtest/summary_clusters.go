package synthtest

import (
	"regexp"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/plan"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// defaultKubeconfig is how a connection that names no file reads.
const defaultKubeconfig = `${pathexpand("~/.kube/config")}`

// clusterEntry says where a cluster is, and as whom Terraform goes there.
func (s *Stack) clusterEntry(u *plan.Unit) entry {
	cluster, connection, shown := u.Cluster, u.Cluster.Connection, fields{}
	shown.add("context", s.text(connection.Context))
	shown.add("currentContext", connection.Context+connection.Host == "" && len(cluster.Providers) > 0)
	shown.add("host", s.host(connection.Host))
	shown.add("serverName", s.text(connection.ServerName))
	shown.add("proxyURL", s.text(connection.ProxyURL))
	_, isOurFile := u.Terraform.Files[connection.Kubeconfig]
	kubeconfig := s.text(connection.Kubeconfig + connection.Kubeconfigs)
	if !isOurFile && kubeconfig != defaultKubeconfig {
		shown.add("kubeconfig", fromProject(kubeconfig))
	}
	switch {
	case connection.Exec != nil:
		command := s.text(strings.Join(append([]string{connection.Exec.Command}, connection.Exec.Args...), " "))
		shown["exec"] = fromProject(command)
		shown.add("execEnv", s.asData(connection.Exec.Env))
	case connection.Token != "":
		shown["login"] = "token"
	case connection.ClientKey != "":
		shown["login"] = "certificate"
	}
	if cluster.Engine != apply.Native {
		shown["engine"] = cluster.Engine
	}
	if cluster.RecordNamespace != kube.DefaultNamespace {
		shown.add("recordNamespace", cluster.RecordNamespace)
	}
	shown.add("providers", cluster.Given)
	overrides := fields{}
	for name, provider := range cluster.Providers {
		overrides.add(name, s.data(provider.Override))
	}
	shown.add("overrides", overrides)
	return entry{cluster: cluster.Name, rank: clusterRank, title: "Cluster " + cluster.Name, fields: shown}
}

// fromProject spells a path in the project's folder as its author did.
func fromProject(text string) string {
	return strings.ReplaceAll(text, "${local."+tfdoc.ProjectLocal+"}", ".")
}

// completedHost matches the expression that gives a bare address its scheme.
var completedHost = regexp.MustCompile(`(?s)^\$\{strcontains\(\((.*?)\), "://"\) \? .*\}$`)

func (s *Stack) host(declared string) string {
	return completedHost.ReplaceAllString(s.text(declared), "$${$1}")
}

// asData is data for a struct or a typed map.
func (s *Stack) asData(declared any) kube.Map {
	s.t.Helper()
	var decoded map[string]any
	s.check(convert(declared, &decoded))
	return s.data(decoded)
}
