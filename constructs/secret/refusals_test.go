package secret_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func through(rancher secret.Rancher, config secret.Config) secret.Config {
	config.RancherWithValuesInState = &rancher
	if config.Data == nil {
		config.Data = data
	}
	return config
}

func TestWhatRancherWouldDropOrLeakIsRefused(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{"binary": "\xff"}))
	const api = "https://rancher.example.com"
	project, cluster := secret.Rancher{ProjectID: "c:p"}, secret.Rancher{ClusterID: "c"}
	server := func(url string, token value.Value) secret.Config {
		return through(secret.Rancher{ClusterID: "c", APIURL: url, Token: token}, secret.Config{})
	}
	construct.Refuses(t, map[string]secret.Config{
		"immutable: is not offered": through(cluster, secret.Config{Immutable: true}),
		"is always Opaque":          through(project, secret.Config{Type: "example.com/a"}),
		"a is binary":               through(cluster, secret.Config{Data: map[string]value.Value{"a": value.File("binary")}}),
		"apiURL: is required":       server("", value.Variable("key")),
		"apiURL: holds credentials": server("https://token@rancher.example.com", value.Value{}),
		"token: would stand in":     server(api, value.Text("hunter2")),
	})
}

func TestADescriptionDoesNotOverwriteAnAnnotation(t *testing.T) {
	config := secret.Config{Data: data, Description: "a", Annotations: map[string]string{"kubernetes.io/description": "b"}}
	testkit.Refused(t, synthtest.Error(construct.Fill(config)), "annotations.kubernetes.io/description: is what")
}

// The keys that such a source gave until now would be deleted.
func TestASourceWithNoKeysIsRefused(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{"keys/.hidden": "a", "none.env": "# none"}))
	construct.Refuses(t, map[string]secret.Config{
		"keys holds no files":   {Data: data, Folder: "keys"},
		"none.env sets no keys": {Data: data, EnvFile: "none.env"},
		"registries: is empty":  {Data: data, Registries: map[string]secret.Login{}},
	})
}
