package delivery

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

func installation(methods ...string) string {
	return "provider_installation {\n" + strings.Join(methods, "\n") + "\n}\n"
}

func TestOnlyTheLinesThatAreMissingAreAdvised(t *testing.T) {
	const plugins = `filesystem_mirror { path = "./terraform.d/plugins/" }`
	for name, c := range map[string]struct{ config, want string }{
		"no block":       {`plugin_cache_dir = "/cache"`, ""},
		"not HCL":        {`provider_installation {`, ""},
		"an empty block": {installation(), "mirror"},
		"another mirror": {installation(`filesystem_mirror { path = "/mirror" }`), "mirror"},
		"direct":         {installation(`direct {}`), "mirror direct"},
		"overrides":      {installation(`dev_overrides { "acme/thing" = "/bin" }`, `direct {}`), "mirror direct"},
		"a network mirror": {
			installation(plugins, `network_mirror { url = "https://mirror.example.com/" }`), "network_mirror",
		},
		"JSON":          {`{"provider_installation": {"direct": {"exclude": ["acme/*"]}}}`, "mirror direct"},
		"complete JSON": {`{"provider_installation": {"filesystem_mirror": [{"path": "terraform.d/plugins"}]}}`, ""},
		"complete": {
			installation(`filesystem_mirror { path = "/mirror" }`, plugins, `direct { exclude = ["fluxstack/*"] }`), "",
		},
		"direct for others": {installation(plugins, `direct { include = ["hashicorp/*"] }`), ""},
		"wildcards":         {installation(plugins, `direct { exclude = ["*/*/*"] }`), ""},
		"the other host": {
			installation(`filesystem_mirror { path = "terraform.d/plugins", include = ["registry.opentofu.org/*/*"] }`),
			"mirror",
		},
	} {
		t.Run(name, func(t *testing.T) {
			testkit.Write(t, filepath.Join(newMachine(t), ".terraformrc"), c.config)
			t.Setenv("PATH", "")
			advice := installationAdvice()
			var got []string
			for _, line := range [][2]string{
				{"mirror", "filesystem_mirror {"}, {"direct", "its direct block"},
				{"network_mirror", "its network_mirror block"},
			} {
				if strings.Contains(advice, line[1]) {
					got = append(got, line[0])
				}
			}
			testkit.Equal(t, strings.Join(got, " "), c.want)
		})
	}
}

func TestTheAdviceNamesTheFileThatTheCLIReads(t *testing.T) {
	for _, c := range []struct {
		file, setting string
		read          bool
	}{
		{".terraform.d/mirror.tfrc", "TERRAFORM_BINARY_NAME=terraform", true},
		{".tofurc", "TERRAFORM_BINARY_NAME=terraform", false},
		{".tofurc", "TERRAFORM_BINARY_NAME=tofu", true},
		{".tofurc", "PATH=HOME/bin", true},
		{".terraformrc", "PATH=HOME/bin", true},
		{"config/opentofu/tofurc", "TERRAFORM_BINARY_NAME=tofu", true},
		{"ci.tfrc", "TF_CLI_CONFIG_FILE=HOME/ci.tfrc", true},
		{".terraformrc", "TF_CLI_CONFIG_FILE=HOME/ci.tfrc", false},
	} {
		t.Run(c.file+" with "+c.setting, func(t *testing.T) {
			home := newMachine(t)
			path := filepath.Join(home, c.file)
			testkit.Write(t, path, installation("direct {}"))
			testkit.Write(t, filepath.Join(home, "bin", "tofu"), "")
			testkit.OK(t, os.Chmod(filepath.Join(home, "bin", "tofu"), executable))
			t.Setenv("PATH", "")
			t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, "config"))
			name, value, _ := strings.Cut(c.setting, "=")
			t.Setenv(name, strings.Replace(value, "HOME", home, 1))
			testkit.Equal(t, strings.Count(installationAdvice(), path) == 1, c.read)
		})
	}
}
