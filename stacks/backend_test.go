package stacks_test

import (
	"encoding/json"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/stacks"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestBackendPathsStartFromTheProject(t *testing.T) {
	_, err := load(
		t,
		"defaults: {cluster: {context: c, kubeconfig: config}}\nstacks: {a: , b: {backend: {local: {path: b.state}}}, c: {backend: {kubernetes: }}}",
	)
	testkit.OK(t, err)
	built := synthtest.App(t, build(stacks.FileName))
	testkit.Contains(t, built["a"].YAML(), "path: ../../../terraform.a.tfstate")
	testkit.Contains(t, built["b"].YAML(), "path: ../../../b.state")
	testkit.Contains(t, built["c"].YAML(), "config_path: ../../../config", "config_context: c")
	built["c"].AssertAbsent("secret_suffix")
}

func TestTwoStacksCannotShareAState(t *testing.T) {
	for backend, key := range map[string]string{
		"local: {path: ./one.state}": "path", "gcs: {bucket: b}": "prefix", "s3: {bucket: b, key: k}": "key", "cloud: {workspaces: {name: w}}": "workspaces",
		"kubernetes: {secret_suffix: s}": "secret_suffix", "s3: {bucket: b}": "", "kubernetes: {}": "", "local: {}": "", "cloud: {workspaces: {tags: [t]}}": "",
	} {
		project, err := load(t, "defaults:\n  backend: {"+backend+"}\nstacks: {a: , b: }")
		testkit.OK(t, err)
		err = synthtest.Error(func(stack cdktf.TerraformStack) error {
			_, err := project.Build(cdktf.App_Of(stack))
			return err
		})
		if key == "" {
			testkit.OK(t, err)
		} else {
			testkit.Refused(t, err, "fluxstack.yaml:2", "a and b would share one state", "its own "+key)
		}
	}
}

// stateSeenBy returns, as JSON, a stack's own backend, and where another stack reads its tokens.
func stateSeenBy(t *testing.T, add func(cdktf.App) (cdktf.TerraformStack, error)) (own, read string) {
	built := synthtest.App(t, func(app cdktf.App) error {
		first, err := add(app)
		if err == nil {
			token := cdktf.NewTerraformLocal(first, new("a"), 1).AsString()
			cdktf.NewTerraformOutput(
				cdktf.NewTerraformStack(app, new("second")),
				new("a"),
				&cdktf.TerraformOutputConfig{Value: token},
			)
		}
		return err
	})
	var first struct{ Terraform struct{ Backend any } }
	var second struct{ Data map[string]map[string]any }
	testkit.OK(t, json.Unmarshal([]byte(built["first"].JSON()), &first))
	testkit.OK(t, json.Unmarshal([]byte(built["second"].JSON()), &second))
	encode := func(value any) string {
		text, err := json.Marshal(value)
		testkit.OK(t, err)
		return string(text)
	}
	return encode(first.Terraform.Backend), encode(second.Data["terraform_remote_state"]["cross-stack-reference-input-first"])
}

func TestAnotherStackReadsTokensFromTheProjectsBackend(t *testing.T) {
	for backend, want := range map[string]string{
		"s3: {bucket: b, key: k}":        `{"backend":"s3","config":{"bucket":"b","key":"k"},"workspace":"${terraform.workspace}"}`,
		"local: {path: one.state}":       `"path":"../../../one.state"`,
		"cloud: {workspaces: {name: w}}": `{"backend":"remote","config":{"workspaces":{"name":"w"}}}`,
		"":                               `"path":"../../../terraform.first.tfstate"`,
	} {
		project, err := load(t, "stacks: {first: {backend: {"+backend+"}}}")
		testkit.OK(t, err)
		_, read := stateSeenBy(t, func(app cdktf.App) (cdktf.TerraformStack, error) {
			built, err := project.Build(app)
			if err != nil {
				return nil, err
			}
			return built["first"].Stack, nil
		})
		testkit.Contains(t, read, want)
	}
}

func TestABackendOfCdktfsReplacesTheDefault(t *testing.T) {
	for _, c := range []struct {
		add       func(cdktf.TerraformStack)
		own, read string
	}{
		{func(stack cdktf.TerraformStack) {
			cdktf.NewGcsBackend(stack, &cdktf.GcsBackendConfig{Bucket: new("b")})
		}, `{"gcs":{"bucket":"b"}}`, `"backend":"gcs"`},
		{func(stack cdktf.TerraformStack) {
			cdktf.NewLocalBackend(stack, &cdktf.LocalBackendConfig{Path: new("/one.state")})
		}, `{"local":{"path":"/one.state"}}`, `"path":"/one.state"`},
	} {
		own, read := stateSeenBy(t, func(app cdktf.App) (cdktf.TerraformStack, error) {
			stack, err := stacks.New(app, "first")
			c.add(stack)
			return stack, err
		})
		testkit.Equal(t, own, c.own)
		testkit.Contains(t, read, c.read)
	}
}
