package provider

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

const objectsFile = `{"stack": "dev", "groups": {"main": []}, "releases": {"apps/shop": {}}}`

var answers = map[string]string{
	"/api/v1": `{"resources": [{"name": "secrets", "kind": "Secret"}, {"name": "namespaces", "kind": "Namespace"}]}`,

	"/api/v1/namespaces/kube-system": `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"uid": "here"}}`,
	"/api/v1/secrets/key":            `{"apiVersion": "v1", "kind": "Secret", "metadata": {"uid": "new"}}`,
}

// terraform speaks the protocol to a provider. Its cluster is empty.
type terraform struct {
	tfprotov6.ProviderServer
	t        *testing.T
	path     string
	host     string
	requests *atomic.Int32
}

func newTerraform(t *testing.T) terraform {
	requests := &atomic.Int32{}
	cluster := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, cmp.Or(answers[r.URL.Path], `{"apiVersion": "v1", "kind": "SecretList"}`))
	}))
	t.Cleanup(cluster.Close)
	path := filepath.Join(testkit.Dir(t, map[string]string{"objects.json": objectsFile}), "objects.json")
	return terraform{providerserver.NewProtocol6(fluxstack{})(), t, path, cluster.URL, requests}
}

func value(text string) *tfprotov6.DynamicValue { return &tfprotov6.DynamicValue{JSON: []byte(text)} }

func errorIn(diagnostics []*tfprotov6.Diagnostic, err error) error {
	for _, d := range diagnostics {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			err = errors.Join(err, errors.New(d.Summary+"\n"+d.Detail))
		}
	}
	return err
}

// config takes further settings, each with a comma before it.
func (tf terraform) config(more string) string {
	return fmt.Sprintf(`{"objects_file": %q, "objects_sha256": %q, "applying": false, "host": %q %s}`,
		tf.path, wire.Digest([]byte(objectsFile)), tf.host, more)
}

func (tf terraform) configure(more string) error {
	request := &tfprotov6.ConfigureProviderRequest{Config: value(tf.config(more))}
	response, err := tf.ConfigureProvider(tf.t.Context(), request)
	return errorIn(response.Diagnostics, err)
}

func (tf terraform) plan(kind, state, config string, private []byte) ([]byte, error) {
	response, err := tf.PlanResourceChange(tf.t.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: kind, PriorState: value(state), Config: value(config), ProposedNewState: value(config), PriorPrivate: private,
	})
	return response.PlannedPrivate, errorIn(response.Diagnostics, err)
}

func (tf terraform) read(kind, state string, private []byte) *tfprotov6.ReadResourceResponse {
	request := &tfprotov6.ReadResourceRequest{TypeName: kind, CurrentState: value(state), Private: private}
	response, err := tf.ReadResource(tf.t.Context(), request)
	testkit.OK(tf.t, errorIn(response.Diagnostics, err))
	return response
}

func (tf terraform) delete(kind, state string, private []byte) error {
	response, err := tf.ApplyResourceChange(tf.t.Context(), &tfprotov6.ApplyResourceChangeRequest{
		TypeName: kind, PriorState: value(state), Config: value("null"), PlannedState: value("null"), PlannedPrivate: private,
	})
	return errorIn(response.Diagnostics, err)
}

// deleteGoesToCluster reports whether a call to Delete makes any request.
func (tf terraform) deleteGoesToCluster(kind, state string, private []byte) bool {
	before := tf.requests.Load()
	testkit.OK(tf.t, tf.delete(kind, state, private))
	return tf.requests.Load() > before
}

func privateState(t *testing.T) []byte {
	private, err := json.Marshal(map[string][]byte{
		recordsKey: []byte(`{"ConfigMap apps/web": {"apiVersion": "v1", "uid": "1"}}`),
		releaseKey: []byte(`{"mark": "dev/x"}`),
	})
	testkit.OK(t, err)
	return private
}

func TestOnlyAPlannedDestroyDeletes(t *testing.T) {
	for kind, state := range map[string]string{
		"fluxstack_objects":        `{"name": "main"}`,
		"fluxstack_inventory":      `{"id": "dev/x", "cluster": "here@x"}`,
		"fluxstack_cleanup":        `{"after": []}`,
		"fluxstack_before_release": `{"release": "apps/shop"}`,
		"fluxstack_after_release":  `{"release": "apps/shop"}`,
	} {
		t.Run(kind, func(t *testing.T) {
			tf := newTerraform(t)
			testkit.OK(t, tf.configure(""))
			// So Terraform deletes a resource that is tainted or replaced.
			testkit.Equal(t, tf.deleteGoesToCluster(kind, state, privateState(t)), false)
			planned, err := tf.plan(kind, state, "null", privateState(t))
			testkit.OK(t, err)
			testkit.Equal(t, tf.deleteGoesToCluster(kind, state, planned), true)

			// A destroy that failed leaves its mark in state, until the next refresh.
			testkit.Equal(t, tf.deleteGoesToCluster(kind, state, tf.read(kind, state, planned).Private), false)
		})
	}
}

func TestAnInventorySweepsNoClusterButItsOwn(t *testing.T) {
	tf := newTerraform(t)
	testkit.OK(t, tf.configure(""))
	// The cluster's answer for this Secret is no object, so a sweep fails on it.
	private, err := json.Marshal(map[string][]byte{
		recordsKey: []byte(`{"Secret apps/db": {"apiVersion": "v1"}}`), destroyKey: []byte("true"),
	})
	testkit.OK(t, err)
	testkit.OK(t, tf.delete("fluxstack_inventory", `{"id": "dev/x", "cluster": "elsewhere@x"}`, private))
	testkit.Refused(t, tf.delete("fluxstack_inventory", `{"id": "dev/x", "cluster": "here@x"}`, private), "Secret apps/db")
}

func TestARefreshDoesNotMoveAnInventoryToAnotherCluster(t *testing.T) {
	tf := newTerraform(t)
	testkit.OK(t, tf.configure(""))
	state := tf.read("fluxstack_inventory", `{"id": "dev/x", "cluster": "elsewhere@x"}`, nil).NewState
	testkit.Contains(t, string(state.MsgPack), "elsewhere@x")
}

func TestNoClusterIsAskedWhilePartOfTheConnectionIsUnknown(t *testing.T) {
	tf := newTerraform(t)
	schemas, err := tf.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	testkit.OK(t, err)
	known, err := value(tf.config("")).Unmarshal(schemas.Provider.ValueType())
	testkit.OK(t, err)
	var settings map[string]tftypes.Value
	testkit.OK(t, known.As(&settings))
	settings["config_context"] = tftypes.NewValue(tftypes.String, tftypes.UnknownValue)
	config, err := tfprotov6.NewDynamicValue(known.Type(), tftypes.NewValue(known.Type(), settings))
	testkit.OK(t, err)
	response, err := tf.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{Config: &config})
	testkit.OK(t, errorIn(response.Diagnostics, err))
	tf.read("fluxstack_objects", `{"name": "main"}`, privateState(t))
	testkit.Equal(t, tf.requests.Load(), 0)
}

func TestAPublicKeyIsReadOnlyFromTheSecretThatStateKnows(t *testing.T) {
	tf := newTerraform(t)
	testkit.OK(t, tf.configure(""))
	_, err := tf.plan("fluxstack_public_key", "null", `{"namespace": "flux", "name": "key", "uid": "former"}`, nil)
	testkit.Refused(t, err, "the deploy key's Secret was just replaced")
}

func TestASavedPlanIsRefusedOnceItsObjectsHaveChanged(t *testing.T) {
	tf := newTerraform(t)
	testkit.Write(t, tf.path, `{"stack": "dev"}`)
	testkit.Refused(t, tf.configure(""), "has changed since this plan was made")
}

func TestARunIsRefusedWhereKubectlWouldGoToAnotherCluster(t *testing.T) {
	tf := newTerraform(t)
	t.Setenv("KUBECONFIG", "prod")
	testkit.Refused(t, tf.configure(`, "kubeconfig_variable": "dev"`), "KUBECONFIG has changed since synthesis")
	testkit.OK(t, tf.configure(`, "kubeconfig_variable": "prod"`))
}

func TestAValueThatIsMissingOrWouldLandInStateIsRefused(t *testing.T) {
	tf := newTerraform(t)
	testkit.OK(t, tf.configure(""))
	for inputs, refusal := range map[string]string{
		`"values": {"ConfigMap web": [{"json": null}]}`:   "ConfigMap web: holds an ephemeral value",
		`"values": {"ConfigMap web": [{"json": "null"}]}`: "ConfigMap web: holds a value that is null",
		`"secrets": {"Secret db": {"password": null}}`:    "Secret db: the value of password is null",
	} {
		_, err := tf.plan("fluxstack_objects", "null", `{"name": "main", "inputs": {`+inputs+`}}`, nil)
		testkit.Refused(t, err, refusal)
	}
}

func TestWhatMayHoldASecretIsWriteOnly(t *testing.T) {
	schemas, err := newTerraform(t).GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	testkit.OK(t, errorIn(schemas.Diagnostics, err))
	var writeOnly []string
	for kind, schema := range schemas.ResourceSchemas {
		for _, attribute := range schema.Block.Attributes {
			if attribute.WriteOnly {
				writeOnly = append(writeOnly, kind+"."+attribute.Name)
			}
		}
	}
	slices.Sort(writeOnly)
	testkit.Equal(t, writeOnly, []string{
		"fluxstack_after_release.inputs", "fluxstack_before_release.inputs", "fluxstack_before_release.settings",
		"fluxstack_objects.inputs",
	})
}
