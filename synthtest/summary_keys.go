package synthtest

import (
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/plan"
)

// isKind reports whether a construct comes from the package of that name.
func isKind(u *plan.Unit, kind string) bool { return strings.HasPrefix(u.Label, kind+" ") }

// isDeployKey is false for a key of the user's own, which is only a Secret.
func isDeployKey(u *plan.Unit) bool {
	return isKind(u, "deploykey") && len(u.Objects) == 1 && u.Objects[0].Resource != nil
}

func (s *Stack) keyName(u *plan.Unit) string {
	return s.text(u.Objects[0].Namespace + "/" + u.Objects[0].Name)
}

// deployKeyEntry reads what Terraform gets, so that not even an override can let a key push unseen.
func (s *Stack) deployKeyEntry(u *plan.Unit) entry {
	shown := fields{"secret": s.keyName(u), "register": "none"}
	for _, r := range u.Terraform.Resources {
		arguments := s.arguments(r)
		switch r.Block.Type() {
		case "terraform_data":
			shown.add("rotation", arguments.Get("triggers_replace", "rotation"))
			days, _ := strconv.Atoi(arguments.String("triggers_replace", "expires_in_days")) // 0 if it has no end
			shown.add("expiresInDays", days)
		case "tls_private_key":
			shown["algorithm"] = strings.ToLower(arguments.String("algorithm"))
		case "kubernetes_secret_v1":
			shown.add("labels", arguments.Map("metadata", "labels").Without(kube.FluxMark))
			shown.add("annotations", arguments.Map("metadata", "annotations"))
			shown.add("knownHosts", fingerprints(arguments.String("data_wo", "known_hosts")))
		case "gitlab_deploy_key":
			s.addRegistration(shown, u, arguments, arguments.String("project"))
			shown["push"] = arguments["can_push"] != false
		case "github_repository_deploy_key":
			s.addRegistration(shown, u, arguments, arguments.String("repository"))
			shown["push"] = arguments["read_only"] != true
		}
	}
	return entry{cluster: u.Cluster.Name, rank: deployKeyRank, title: "Deploy key " + s.keyName(u), fields: shown}
}

func (s *Stack) addRegistration(shown fields, u *plan.Unit, arguments kube.Map, repository string) {
	for _, provider := range u.Terraform.Providers {
		settings := s.asData(provider.Config)
		shown["register"], shown["apiURL"] = provider.Config.Provider(), settings["base_url"]
		shown["repository"] = strings.TrimPrefix(settings.String("owner")+"/"+repository, "/")
	}
	// What follows tells one generation of the key from the next.
	shown["title"], _, _ = strings.Cut(arguments.String("title"), " ${substr(")
}

// fingerprints shortens the lines of a known_hosts file to what ssh prints, and Git hosts publish.
func fingerprints(knownHosts string) (lines []string) {
	for line := range strings.Lines(knownHosts) {
		_, hosts, key, _, _, err := ssh.ParseKnownHosts([]byte(line))
		if err == nil {
			line = strings.Join(hosts, ",") + " " + key.Type() + " " + ssh.FingerprintSHA256(key)
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

func (s *Stack) withPublicKeyNamed(text string, u *plan.Unit) string {
	for _, output := range u.Terraform.Outputs {
		reference := string(expr.Quote(output.Value))
		text = strings.ReplaceAll(text, reference, "public_key("+u.Cluster.Name+"/"+s.keyName(u)+")")
	}
	return text
}
