//go:build cluster

package rancher_test

import (
	"fmt"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/lab/rancher"
)

func TestTheRealProviderManagesEachKindOfSecret(t *testing.T) {
	server := rancher.Start()
	defer server.Stop()
	tf := labtest.Terraform(t, "terraform", fmt.Sprintf(`
terraform {
  required_providers { rancher2 = { source = "rancher/rancher2" } }
}
provider "rancher2" {
  api_url   = %q
  token_key = %q
  timeout   = "10s"
}
variable "value" {}
resource "rancher2_secret" "v1" {
  for_each     = { project = null, namespaced = "apps" }
  name         = each.key
  namespace_id = each.value
  project_id   = "c-1:p-1"
  description  = var.value
  data         = { key = base64encode(var.value) }
}
resource "rancher2_secret_v2" "v2" {
  name       = "v2"
  namespace  = "apps"
  cluster_id = "c-1"
  data       = { key = var.value }
}
`, server.URL, server.Token))
	names := []string{"project", "namespaced", "v2"}

	for _, value := range []string{"first", "second"} {
		tf.Env = append(tf.Env, "TF_VAR_value="+value)
		if _, err := tf.Apply(t.Context()); err != nil {
			t.Fatal(err)
		}
		for _, name := range names {
			if data, _ := server.Secret(name); string(data["key"]) != value {
				t.Errorf("%s holds %q, want %q", name, data, value)
			}
		}
		if got := server.Description("project"); got != value {
			t.Errorf("description = %q, want %q", got, value)
		}
	}
	plan, err := tf.Plan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if len(plan.Changes()) > 0 {
		t.Errorf("the second plan is not empty:\n%s", plan.Text)
	}
	if _, err := tf.Destroy(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if _, ok := server.Secret(name); ok {
			t.Errorf("%s survived destroy", name)
		}
	}
}
