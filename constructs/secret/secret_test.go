package secret_test

import (
	"encoding/base64"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

var construct = constructtest.Of(secret.New)

var data = map[string]value.Value{"token": value.Variable("token")}

func TestEachFormMatchesItsSnapshot(t *testing.T) {
	login := secret.Login{Username: value.Text("robot"), Password: value.Variable("password")}
	for name, config := range map[string]secret.Config{
		"defaults": {Data: data},
		"overridden": {
			Name: "settings", Namespace: "ci", Description: "For builds", Labels: map[string]string{"a": "b"},
			Annotations: map[string]string{"c": "${d}"},
			Type:        "example.com/settings", Immutable: true, Data: data,
			Pairs:  []secret.Pair{{Key: "level", Value: value.Text("info")}},
			Folder: "testdata/keys", EnvFile: "testdata/settings.env", MapVariable: "more",
		},
		"registries": {Registries: map[string]secret.Login{"registry.example.com": login}},
		"basicAuth":  {BasicAuth: &login},
		"tls":        {TLS: &secret.TLS{Certificate: value.Variable("certificate"), Key: value.Variable("key")}},
		"ssh":        {SSH: &secret.SSH{PrivateKey: value.Variable("key")}},
		"rancherProject": {
			Data:                     data,
			RancherWithValuesInState: &secret.Rancher{ProjectID: "c-a:p-b", APIURL: "https://rancher.example.com"},
		},
		"rancherCluster": {Data: data, RancherWithValuesInState: &secret.Rancher{ClusterID: "c-a"}},
	} {
		t.Run(name, func(t *testing.T) { construct.Synth(t, config).SnapshotTerraform() })
	}
}

func TestEngineKubectlMatchesItsSnapshot(t *testing.T) {
	construct.SynthOn(t, cluster.Kubectl, secret.Config{Data: data}).SnapshotTerraform()
}

func TestAFileIsNotCopiedAndTextStaysOutOfTheConfiguration(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{"token": "from-a-file\xff"}))
	built := construct.Synth(t, secret.Config{
		Data: map[string]value.Value{"a": value.File("token"), "b": value.Text("from-text")},
	})
	built.AssertAbsent("from-a-file")
	testkit.Equal(t,
		strings.Contains(built.JSON(), "from-text") || strings.Contains(built.JSON(),
			base64.StdEncoding.EncodeToString([]byte("from-text"))),
		false)
}

func TestRegistryCredentialsAreValidJSONWhateverThePassword(t *testing.T) {
	const password = "a\"b\\c\n${d}é🚀"
	dir := t.TempDir()
	logins := map[string]secret.Login{"host": {Username: value.Text("robot"), Password: value.Text(password)}}
	// On engine native, Write would build the provider.
	construct.SynthOn(t, cluster.Kubectl, secret.Config{Registries: logins}).Write(dir)
	names, _ := filepath.Glob(filepath.Join(dir, "fluxstack/secrets/*.json"))
	var keys map[string][]byte
	testkit.OK(t, json.Unmarshal([]byte(testkit.Read(t, names[0])), &keys))
	var config struct {
		Auths map[string]struct{ Password string }
	}
	testkit.OK(t, json.Unmarshal(keys[".dockerconfigjson"], &config))
	testkit.Equal(t, config.Auths["host"].Password, password)
}

func TestALiteralRegistryPasswordBesideAVariableIsNotInTheTerraformJSON(t *testing.T) {
	text := construct.Synth(t, secret.Config{Registries: map[string]secret.Login{
		"a": {Username: value.Text("robot"), Password: value.Text("hunter2")},
		"b": {Username: value.Variable("user"), Password: value.Text("hunter3")},
	}}).JSON()
	testkit.Contains(t, text, "var.user")
	testkit.Equal(t, strings.Contains(text, "hunter"), false)
}

func TestBadConfigsAreRefused(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{
		"bad.env": "A=1\nA=2", "nested/deep/key": "", "empty": "", "blank": "\n", "spaced": "hunter2 \r\n",
	}))
	construct.Refuses(t, map[string]secret.Config{
		"has no keys": {},
		"pairs.0: the key token is already set by data.token": {Data: data, Pairs: []secret.Pair{{Key: "token"}}},
		`key "a b" is not allowed`:                            {Pairs: []secret.Pair{{Key: "a b"}}},
		"at most 1 MiB": {
			Data: map[string]value.Value{"a": value.Text(strings.Repeat("x", 1<<20+1))},
		},
		"data.a: read missing":             {Data: map[string]value.Value{"a": value.File("missing")}},
		"file and text exclude each other": {Data: map[string]value.Value{"a": {Text: "a", File: "bad.env"}}},
		"bad.env:2: A is already set":      {EnvFile: "bad.env"},
		"nested/deep is a folder":          {Folder: "nested"},
		"basicAuth.password: is required":  {BasicAuth: &secret.Login{}},
		"failed to find any PEM data": {
			TLS: &secret.TLS{Certificate: value.Text("-----BEGIN A"), Key: value.Text("-----BEGIN B")},
		},
		"tls.key: empty is empty": {
			TLS: &secret.TLS{Certificate: value.Variable("a"), Key: value.File("empty")},
		},
		"ssh.privateKey: empty is empty": {SSH: &secret.SSH{PrivateKey: value.File("empty")}},
		"basicAuth.password: blank is empty": {
			BasicAuth: &secret.Login{Username: value.Text("a"), Password: value.File("blank")},
		},
		"spaced has a space at the end": {
			BasicAuth: &secret.Login{Username: value.Text("a"), Password: value.File("spaced")},
		},
		"type: kubernetes.io/tls needs the key tls.key": {Type: "kubernetes.io/tls", Data: data},
		"needs the key username or password":            {Type: "kubernetes.io/basic-auth", Data: data},
		"data..dockerconfigjson: must be JSON": {
			Type: "kubernetes.io/dockerconfigjson",
			Data: map[string]value.Value{".dockerconfigjson": value.Text("e30=")},
		},
		"tls.ca: is not PEM; for a path": {
			TLS: &secret.TLS{Certificate: value.Variable("a"), Key: value.Variable("b"), CA: value.Text("ca.pem")},
		},
		"ssh.privateKey: bad.env is not PEM": {SSH: &secret.SSH{PrivateKey: value.File("bad.env")}},
		"set one of clusterID, projectID":    {Data: data, RancherWithValuesInState: &secret.Rancher{}},
	})
}

func TestMisuseIsAnError(t *testing.T) {
	construct.SurvivesMisuse(t, secret.Config{Data: data})
}

func TestAFileThatSOPSEncryptedIsRefusedInEachOfItsFormats(t *testing.T) {
	const value64 = "ENC[AES256_GCM,data:aGk=,iv:aGk=,tag:aGk=,type:str]"
	encrypted := map[string]string{
		"all/a.yaml": "a: 1\nsops:\n    mac: " + value64, "all/a.json": `{"data":"x","sops":{"mac":"` + value64 + `"}}`,
		"all/a.env": "A=1\r\nsops_mac=" + value64, "all/a.ini": "[sops]\nmac          = " + value64,
		"all/wide.yaml": "\xff\xfe" + strings.Join(strings.Split("mac: "+value64, ""), "\x00") + "\x00",
	}
	dir := testkit.Dir(t, encrypted)
	err := synthtest.Error(construct.Fill(secret.Config{Folder: dir + "/all"}))
	for name := range encrypted {
		testkit.Refused(t, err, name+": is still encrypted with SOPS")
	}
	testkit.Write(t, dir+"/notes.txt", "mac: 00:11:22\nSOPS writes values as "+value64)
	construct.Synth(t, secret.Config{Data: map[string]value.Value{"a": value.File(dir + "/notes.txt")}})
}

func TestTwoRancherSecretsOfOneNameAreRefused(t *testing.T) {
	config := secret.Config{Name: "shared", Data: data, RancherWithValuesInState: &secret.Rancher{ProjectID: "c-a:p-b"}}
	testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
		constructtest.Must(secret.New(stack, "first", config))
		constructtest.Must(secret.New(stack, "second", config))
		return nil
	}), `secret "second": would overwrite rancher2_secret.`, `which secret "first" makes`)
}
