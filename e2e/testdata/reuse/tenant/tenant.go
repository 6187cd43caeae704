// Package tenant is a user's own construct, made of fluxstack's.
package tenant

import (
	"embed"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/value"
)

//go:embed tenant.yaml
var manifests embed.FS

// Tenant is a namespace with its settings and its login.
type Tenant struct {
	Objects *manifestset.Set
	Login   *secret.Secret
}

// New adds a tenant. The seed may be a token.
func New(scope constructs.Construct, name string, target *cluster.Cluster, seed string, after ...cdktf.ITerraformDependable) (*Tenant, error) {
	self := constructs.NewConstruct(scope, &name)
	objects, err := manifestset.New(self, "objects", manifestset.Config{
		Cluster:   target,
		Sources:   []manifestset.Source{{FS: manifests}},
		Vars:      map[string]manifestset.Var{"name": manifestset.Text(name), "seed": manifestset.Text(seed)},
		DependsOn: after,
	})
	if err != nil {
		return nil, err
	}
	login, err := secret.New(self, "login", secret.Config{
		Cluster:   target,
		Namespace: name,
		Data:      map[string]value.Value{"password": value.Text(name + "-" + seed)},
	})
	return &Tenant{Objects: objects, Login: login}, err
}
