package secret_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/flux"
	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/lab/sopstest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/internal/sops"
	"github.com/fluxstack/fluxstack/synthtest"
)

var (
	fromEnv   = value.Env("CI_TOKEN")
	generated = value.Generate(value.Generated{})
	set       = constructtest.Of(manifestset.New)
)

func holding(v value.Value) secret.Config { return secret.Config{Data: map[string]value.Value{"a": v}} }

// objectsFile returns what the provider is told, and its objects by their keys.
func objectsFile(t *testing.T, stack *synthtest.Stack) (file wire.File, objects map[string]*wire.Object) {
	t.Helper()
	dir := t.TempDir()
	stack.Write(dir)
	testkit.OK(t, json.Unmarshal([]byte(testkit.Read(t, filepath.Join(dir, "fluxstack/main.objects.json"))), &file))
	objects = map[string]*wire.Object{}
	for _, group := range file.Groups {
		for _, o := range group {
			objects[o.Key] = o
		}
	}
	return file, objects
}

// decrypted returns what sops makes of the encrypted values of a stack, by Secret and key.
func decrypted(t *testing.T, stack *synthtest.Stack) map[string]string {
	t.Helper()
	file, objects := objectsFile(t, stack)
	found, values := map[string]string{}, map[string]map[string]string{}
	for id, encrypted := range file.Encrypted {
		values[id] = constructtest.Must(sops.Decrypt(t.Context(), encrypted.Text))
	}
	for _, o := range objects {
		for key, origin := range o.Supplied {
			found[o.Key+": "+key] = values[origin.File][origin.Ciphertext]
		}
	}
	return found
}

func TestTheProviderIsToldWhereEachValueComesFrom(t *testing.T) {
	_, objects := objectsFile(t, construct.Synth(t, secret.Config{
		Namespaces: []string{"jobs", "app"},
		BasicAuth:  &secret.Login{Username: fromEnv, Password: value.Generate(value.Generated{Rotation: "2"})},
		Data:       map[string]value.Value{"note": {Env: "NOTE", AllowEmpty: true}, "level": value.Text("info")},
	}))
	for _, key := range []string{"Secret app/demo", "Secret jobs/demo"} {
		testkit.Equal(t, objects[key].Supplied, map[string]wire.Origin{
			"username": {Env: "CI_TOKEN"}, "note": {Env: "NOTE", AllowEmpty: true},
			"password": {Length: 32, Namespaces: []string{"app", "jobs"}},
		})
		testkit.Contains(t, string(objects[key].Template), `"fluxstack/rotations":"{\"password\":\"2\"}"`)
	}
	pair := &secret.TLS{Certificate: fromEnv, Key: value.Env("KEY")}
	_, objects = objectsFile(t, construct.Synth(t, secret.Config{TLS: pair}))
	testkit.Equal(t, objects["Secret default/demo"].Supplied,
		map[string]wire.Origin{"tls.crt": {Env: "CI_TOKEN"}, "tls.key": {Env: "KEY"}})
}

func TestFluxTakesItsLoginsFromTheEnvironment(t *testing.T) {
	_, objects := objectsFile(t, constructtest.Of(flux.New).Synth(t, flux.Config{
		URL: "https://git.example.com/fleet.git", Credentials: &flux.Credentials{Password: fromEnv, CA: value.Env("CA")},
		Path: "clusters/dev", AgeKey: value.Env("AGE_KEY"),
	}))
	found := map[string]string{}
	for _, o := range objects {
		for key, origin := range o.Supplied {
			found[key] = origin.Env
		}
	}
	testkit.Equal(t, found, map[string]string{"password": "CI_TOKEN", "ca.crt": "CA", "identity.agekey": "AGE_KEY"})
}

func TestASuppliedValueIsRefusedWhereItCannotWork(t *testing.T) {
	pull := func(password value.Value) secret.Config {
		return secret.Config{Registries: map[string]secret.Login{"r": {Username: value.Text("me"), Password: password}}}
	}
	rancher := secret.Rancher{ClusterID: "c"}
	construct.Refuses(t, map[string]secret.Config{
		"data.a.generate.length: is 4":      holding(value.Generate(value.Generated{Length: 4})),
		"data.a.env: must be the name":      holding(value.Env("$CI_TOKEN")),
		"allowEmpty: is for a variable or":  holding(value.Value{Generate: generated.Generate, AllowEmpty: true}),
		"env and text":                      holding(value.Value{Env: "A", Text: "a"}),
		"tls.key.generate: is only for":     {TLS: &secret.TLS{Certificate: fromEnv, Key: generated}},
		"r.password.generate: is only for":  pull(generated),
		"data.a: env needs engine native":   through(rancher, holding(fromEnv)),
		"namespaces: is not offered":        through(rancher, secret.Config{Namespaces: []string{"a"}}),
		"namespace and namespaces":          {Data: data, Namespace: "a", Namespaces: []string{"b"}},
		"namespaces.1: a is listed twice":   {Data: data, Namespaces: []string{"a", "a"}},
		"namespaces: is empty":              {Data: data, Namespaces: []string{}},
		"namespaces.0: \"A\" is not a vali": {Data: data, Namespaces: []string{"A"}},
	})
	constructtest.Of(cluster.New).Refuses(t, map[string]cluster.Config{
		"token.env: is not offered here": {Host: "https://cluster.example.com", Token: fromEnv},
		"token.generate: is only for":    {Host: "https://cluster.example.com", Token: generated},
	})
	constructtest.Of(helmrelease.New).Refuses(t, map[string]helmrelease.Config{
		"secretValues.a.generate: is only for": {Chart: "missing", SecretValues: holding(generated).Data},
	})
}

const twoSecrets = `
{apiVersion: v1, kind: Secret, metadata: {name: one}, stringData: {a: first, empty: ""}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: apps}}
---
{apiVersion: v1, kind: Secret, metadata: {name: two}, type: kubernetes.io/basic-auth, data: {password: c2Vjb25k}}
---
`

func inFiles(files map[string]string) []manifestset.Source {
	embedded := fstest.MapFS{}
	for name, text := range files {
		embedded[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return []manifestset.Source{{FS: embedded}}
}

func TestTheRegistryEnginesRefuseEachSourceByName(t *testing.T) {
	key := sopstest.NewKey(t)
	t.Chdir(testkit.Dir(t, map[string]string{"db.env": key.Encrypt("dotenv", "A=b")}))
	for field, config := range map[string]secret.Config{
		"data.a.env": holding(fromEnv), "data.a.generate": holding(generated), "sopsFile": {SOPSFile: "db.env"},
	} {
		testkit.Refused(t, synthtest.Error(func(stack cdktf.TerraformStack) error {
			config.Cluster = constructtest.ClusterOn(stack, cluster.Kubectl)
			_, err := secret.New(stack, "demo", config)
			return err
		}), field+": needs engine native")
	}
	sources := inFiles(map[string]string{"all.yaml": key.Encrypt("yaml", twoSecrets, sopstest.OnlyValues)})
	for _, engine := range []manifestset.Engine{manifestset.Kubectl, manifestset.Helm, manifestset.Kubernetes} {
		testkit.Refused(t, synthtest.Error(set.Fill(manifestset.Config{Sources: sources, Engine: engine})),
			"all.yaml:1: Secret default/one: the value of a comes from SOPS, which needs engine native")
	}
}

func TestASOPSFileGivesTheSameKeysHoweverItWasSaved(t *testing.T) {
	key := sopstest.NewKey(t)
	key.Use()
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for format, text := range map[string]string{
		"yaml": "# note\nuser: app\nport: 5432", "json": `{"user": "app", "port": 5432}`,
		"dotenv": "# note\nuser=app\nport=5432",
	} {
		encrypted := key.Encrypt(format, text)
		windows := strings.ReplaceAll(encrypted, "\n", "\r\n")
		for _, saved := range []string{"\ufeff" + windows, constructtest.Must(utf16.String(windows))} {
			name := filepath.Join(testkit.Dir(t, map[string]string{"db.enc": saved}), "db.enc")
			testkit.Equal(t, decrypted(t, construct.Synth(t, secret.Config{SOPSFile: name})),
				map[string]string{"Secret default/demo: user": "app", "Secret default/demo: port": "5432"})
		}
	}
}

func TestASOPSFileThatGivesNoFlatKeysIsRefused(t *testing.T) {
	key := sopstest.NewKey(t)
	t.Chdir(testkit.Dir(t, map[string]string{
		"plain.yaml": "a: b", "odd.yaml": key.Encrypt("yaml", "a: {b: c}\nd: 2027-01-01\ne:"),
		"secret.yaml": key.Encrypt("yaml", twoSecrets), "two.yaml": key.Encrypt("yaml", "a: b\n---\nc: d"),
		"export.env": key.Encrypt("dotenv", "a=1\nexport b=2"), "db.ini": key.Encrypt("ini", "[a]\nb = c"),
		"spaces.env": strings.ReplaceAll(key.Encrypt("dotenv", "a=1"), "\n", " \n"), "huge.env": strings.Repeat("a", 5<<20),
	}))
	construct.Refuses(t, map[string]secret.Config{
		"plain.yaml: is not encrypted with SOPS":            {SOPSFile: "plain.yaml"},
		"odd.yaml:1: a holds a map or a list":               {SOPSFile: "odd.yaml"},
		"odd.yaml:3: d is a date":                           {SOPSFile: "odd.yaml"},
		"odd.yaml:4: e has no value":                        {SOPSFile: "odd.yaml"},
		"secret.yaml:1: is a Kubernetes object":             {SOPSFile: "secret.yaml"},
		"a second document starts here":                     {SOPSFile: "two.yaml"},
		"export.env:2: key \"export b\" is not allowed":     {SOPSFile: "export.env"},
		"spaces.env:1: the encrypted value of a is damaged": {SOPSFile: "spaces.env"},
		"huge.env: is larger than 4 MiB":                    {SOPSFile: "huge.env"},
		"db.ini: is an INI file":                            {SOPSFile: "db.ini"},
		"the key a is already set by data.a":                {SOPSFile: "export.env", Data: holding(fromEnv).Data},
	})
}

func TestWhatASetDoesToAnEncryptedSecretBreaksNoMAC(t *testing.T) {
	key := sopstest.NewKey(t)
	key.Use()
	encrypt := func(text string) string { return key.Encrypt("yaml", text, sopstest.OnlyValues) }
	const head = "apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\n"
	two, third := encrypt(twoSecrets), encrypt(fmt.Sprintf(head+"stringData: {a: third}", "three"))
	want := map[string]string{
		"Secret apps/one: a": "first", "Secret apps/two: password": "c2Vjb25k", "Secret apps/three: a": "third",
	}
	for name, files := range map[string]map[string]string{
		"a folder":     {"a.yaml": two, "b.yaml": strings.ReplaceAll(third, "\n", "\r\n")},
		"joined files": {"a.yaml": two + "---\n" + fmt.Sprintf(head, "plain") + "---\n" + third},
		"a kustomization with an encrypted patch": {
			"kustomization.yaml": "resources: [a.enc, b.yaml]\npatches: [{path: patch.yaml}]\ncommonAnnotations: {a: b}",
			"a.enc":              encrypt(strings.TrimSuffix(twoSecrets, "---\n")), "patch.yaml": third,
			"b.yaml": encrypt(fmt.Sprintf(head+"stringData: {a: replaced}", "three")),
		},
	} {
		t.Run(name, func(t *testing.T) {
			config := manifestset.Config{Sources: inFiles(files), Namespace: "apps", Labels: map[string]string{"team": "shop"}}
			testkit.Equal(t, decrypted(t, set.Synth(t, config)), want)
		})
	}
}

func TestAnEditMovesOrReplacesAnEncryptedValueButCannotReadIt(t *testing.T) {
	key := sopstest.NewKey(t)
	key.Use()
	text := key.Encrypt("yaml", "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {a: one, b: two, c: three}}",
		sopstest.OnlyValues)
	edited := func(prefix string) manifestset.Config {
		edit := func(o *unstructured.Unstructured) error {
			values := o.Object["stringData"].(map[string]any)
			o.Object["stringData"] = map[string]any{"moved": prefix + values["a"].(string), "b": "plain"}
			return nil
		}
		return manifestset.Config{Sources: inFiles(map[string]string{"db.yaml": text}), Edit: edit}
	}
	testkit.Equal(t, decrypted(t, set.Synth(t, edited(""))), map[string]string{"Secret default/db: moved": "one"})
	testkit.Refused(t, synthtest.Error(set.Fill(edited("db://"))), "a value from SOPS can only be the whole value of a key")
}

func TestAllElseThatIsEncryptedInASetIsRefused(t *testing.T) {
	key := sopstest.NewKey(t)
	const cause = "is still encrypted with SOPS, and only the data and stringData of a Secret"
	const head = "apiVersion: v1\nmetadata: {name: a, labels: {b: c}}\n"
	for text, message := range map[string]string{
		key.Encrypt("yaml", head+"kind: ConfigMap\ndata: {a: b}", sopstest.OnlyValues):       cause,
		key.Encrypt("yaml", head+"kind: Secret\nstringData: {a: b}"):                         cause,
		key.Encrypt("yaml", head+"kind: Secret\nstringData: {a: b}", "--encrypted-regex=^b"): cause,
		key.Encrypt("yaml", head+"kind: Secret\nstringData: {a: 1}", sopstest.OnlyValues):    "stringData.a must be",
	} {
		config := manifestset.Config{Sources: inFiles(map[string]string{"a.yaml": text})}
		testkit.Refused(t, synthtest.Error(set.Fill(config)), message)
	}
}
