//go:build cluster

package e2e

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/delivery"
	"github.com/fluxstack/fluxstack/internal/engine/kubectl"
	"github.com/fluxstack/fluxstack/internal/engine/kubernetes"
	"github.com/fluxstack/fluxstack/internal/engine/native"
	registryengine "github.com/fluxstack/fluxstack/internal/engine/registry"
	"github.com/fluxstack/fluxstack/internal/input/configfile"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

func TestEveryExampleValidates(t *testing.T) {
	t.Parallel()
	for _, file := range append(must(filepath.Glob("../examples/*/fluxstack.yaml")), "../fluxstack.yaml") {
		clis := clisFor(file)
		file = must(filepath.Abs(file))
		for _, cli := range clis {
			t.Run(filepath.Base(filepath.Dir(file))+" with "+cli, func(t *testing.T) {
				p := newFolder(t, cli)
				p.setenv("TF_CLI_ARGS_init", "-backend=false")
				p.fluxstack("synth", "-f", file, "-o", "cdktf.out")
				for _, stack := range must(os.ReadDir(p.stackDir(""))) {
					p.use(stack.Name())
					p.ok(p.terraform.Validate(p.ctx()))
				}
			})
		}
	}
}

var (
	resourceBlocks = []tf.Block{
		&native.Objects{}, &native.Inventory{}, &native.Cleanup{}, &tf.PublicKey{}, &tf.FluxAdoption{},
		&native.BeforeRelease{}, &native.AfterRelease{},
		&kubectl.Manifest{}, &kubernetes.Manifest{}, &tf.Secret{}, &registryengine.SecretData{}, &tf.HelmRelease{}, &tf.Trigger{},
		&tf.GitLabKey{}, &tf.GitHubKey{}, &tf.RancherSecret{}, &tf.RancherSecretV2{},
	}
	ephemeralBlocks = []tf.Block{&tf.PrivateKey{}, &tf.GoogleLogin{}, &tf.EKSLogin{}, &native.Environment{}}
	dataBlocks      = []tf.Block{&tf.GKECluster{}, &tf.EKSCluster{}}
	providerBlocks  = []tf.ProviderConfig{
		tf.NativeProvider{}, tf.KubernetesProvider{}, tf.HelmProvider{}, tf.KubectlProvider{}, tf.BuiltinProvider{},
		tf.GitLabProvider{}, tf.GitHubProvider{}, tf.RancherProvider{}, tf.AWSProvider{},
	}
)

// Validation sees only the fields that an example sets. This sees them all.
func TestEveryFieldOfEveryBlockIsInTheProvidersSchema(t *testing.T) {
	p := newFolder(t, "terraform")
	p.write("cdktf.out/stacks/all/main.tf.json", string(must(json.Marshal(map[string]any{
		"terraform": map[string]any{"required_providers": tfdoc.Requirements}, "resource": map[string]any{"terraform_data": map[string]any{"builtin": struct{}{}}},
	}))))
	ours := map[string]any{tf.Native: map[string]any{"source": wire.Source}}
	p.ok(must(delivery.Prepare(delivery.Stack{Dir: p.stackDir("all"), Terraform: map[string]any{"required_providers": ours}})).Commit())
	p.use("all")
	providers := map[string]*tfjson.ProviderSchema{}
	for source, schema := range must(p.terraform.Schemas(p.ctx())).Schemas {
		providers[filepath.Base(source)] = schema
	}
	checked := 0
	check := func(name string, block any, schema *tfjson.Schema) {
		if checked++; schema == nil {
			t.Fatalf("no provider has %s", name)
		}
		compare(t, name, reflect.TypeOf(block), schema.Block)
	}
	for _, block := range resourceBlocks {
		check(block.Type(), block, providers[tf.ProviderOf(block.Type())].ResourceSchemas[block.Type()])
	}
	for _, block := range ephemeralBlocks {
		check(block.Type(), block, providers[tf.ProviderOf(block.Type())].EphemeralResourceSchemas[block.Type()])
	}
	for _, block := range dataBlocks {
		check(block.Type(), block, providers[tf.ProviderOf(block.Type())].DataSourceSchemas[block.Type()])
	}
	for _, block := range providerBlocks {
		schema := providers[block.Provider()].ConfigSchema
		if block.Provider() == "terraform" {
			schema = &tfjson.Schema{Block: &tfjson.SchemaBlock{}}
		}
		check("provider "+block.Provider(), block, schema)
	}
	if declared := countBlockTypes(); checked != declared {
		t.Errorf("checked %d blocks, but package tf and the engines declare %d", checked, declared)
	}
	compare(t, "helm_release", reflect.TypeFor[native.GuardedRelease](), providers[tf.Helm].ResourceSchemas["helm_release"].Block)
	if !providers[tf.Native].ResourceSchemas["fluxstack_objects"].Block.Attributes["inputs"].WriteOnly {
		t.Error("inputs is not write-only")
	}
	for _, attribute := range []string{"data_wo", "binary_data_wo"} {
		if !providers[tf.Kubernetes].ResourceSchemas["kubernetes_secret_v1"].Block.Attributes[attribute].WriteOnly {
			t.Errorf("%s is not write-only", attribute)
		}
	}
}

func countBlockTypes() (count int) {
	engines := must(filepath.Glob("../internal/engine/*/*.go"))
	for _, name := range append(must(filepath.Glob("../constructs/kit/tf/*.go")), engines...) {
		for _, declaration := range must(parser.ParseFile(token.NewFileSet(), name, nil, 0)).Decls {
			method, isFunction := declaration.(*ast.FuncDecl)
			if isFunction && !strings.HasSuffix(name, "_test.go") && method.Recv != nil &&
				(method.Name.Name == "Type" || method.Name.Name == "Provider") {
				count++
			}
		}
	}
	return count
}

func compare(t *testing.T, path string, goType reflect.Type, schema *tfjson.SchemaBlock) {
	for goType.Kind() != reflect.Struct {
		goType = goType.Elem()
	}
	ours := map[string]bool{}
	for _, field := range configfile.Fields(goType) {
		ours[field.Key] = true
		attribute, nested := schema.Attributes[field.Key], schema.NestedBlocks[field.Key]
		switch {
		case field.Owner == reflect.TypeFor[tf.Meta]():
		case path+"."+field.Key == "gitlab_deploy_key.expires_at": // newer than the pinned provider
		case nested != nil:
			compare(t, path+"."+field.Key, field.Type, nested.Block)
		case attribute == nil || !attribute.Optional && !attribute.Required:
			t.Errorf("%s has no argument %s", path, field.Key)
		case attribute.AttributeNestedType != nil:
			compare(t, path+"."+field.Key, field.Type, &tfjson.SchemaBlock{Attributes: attribute.AttributeNestedType.Attributes})
		}
	}
	for name, attribute := range schema.Attributes {
		if attribute.Required && !ours[name] {
			t.Errorf("%s requires %s", path, name)
		}
	}
}
