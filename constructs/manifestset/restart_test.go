package manifestset_test

import (
	"encoding/json"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/synthtest"
)

const reader = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: reader}
spec:
  selector: {matchLabels: {app: reader}}
  template:
    metadata: {labels: {app: reader}}
    spec:
      imagePullSecrets: [{name: registry}]
      volumes: [{name: a, configMap: {name: settings}}, {name: b, configMap: {name: undeclared, optional: true}}]
      containers:
      - name: app
        image: app:1
        envFrom: [{secretRef: {name: login}}, {configMapRef: {name: settings}}]
`

func withReader(configEngine manifestset.Engine) func(cdktf.TerraformStack) error {
	return func(stack cdktf.TerraformStack) error {
		in := constructtest.Cluster(stack)
		for _, name := range []string{"login", "registry"} {
			data := map[string]value.Value{"k": value.Text("v")}
			constructtest.Must(secret.New(stack, name, secret.Config{Cluster: in, Name: name, Data: data}))
		}
		settings := manifestset.Config{Cluster: in, Sources: inline(configMap), Engine: configEngine}
		constructtest.Must(manifestset.New(stack, "settings", settings))
		_, err := manifestset.New(stack, "app", manifestset.Config{Cluster: in, Sources: inline(reader), RestartOnChange: true})
		return err
	}
}

func TestAWorkloadRestartsForWhatItsContainersReadFromAnyPartOfTheStack(t *testing.T) {
	dir := t.TempDir()
	synthtest.Synth(t, withReader(manifestset.Native)).Write(dir)
	var file wire.File
	testkit.OK(t, json.Unmarshal([]byte(testkit.Read(t, dir+"/fluxstack/main.objects.json")), &file))
	watched := map[string]bool{}
	for _, o := range file.Groups["main"] {
		watched[o.Key] = o.Watched
		if o.Key == "Deployment default/reader" {
			testkit.Equal(t, o.Reads, []string{"ConfigMap default/settings", "Secret default/login"})
		}
	}
	testkit.Equal(t, watched, map[string]bool{
		"ConfigMap default/settings": true, "Secret default/login": true,
		"Secret default/registry": false, "Deployment default/reader": false,
	})
}

func TestRestartsNeedEngineNativeOnBothSides(t *testing.T) {
	testkit.Refused(t, synthtest.Error(withReader(manifestset.Kubectl)), "which engine native does not apply")
	construct.Refuses(t, map[string]manifestset.Config{
		"restartOnChange: needs engine native": {Sources: app, Engine: manifestset.Kubectl, RestartOnChange: true},
	})
}
