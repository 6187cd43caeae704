package tfdoc

import (
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// RequiredVersion is the first Terraform, and the first OpenTofu, with write-only attributes.
const RequiredVersion = ">= 1.11.0"

// Requirements holds every provider that fluxstack may declare. Each stops short of a major version not yet seen.
var Requirements = map[string]tf.Requirement{
	tf.Native:     {Source: wire.Source, Version: wire.Versions},
	tf.Kubernetes: {Source: "hashicorp/kubernetes", Version: ">= 2.36.0, < 4.0.0"},
	tf.Helm:       {Source: "hashicorp/helm", Version: "~> 3.1"},
	// From 2.3.0 on, it cannot plan against a cluster that does not exist yet.
	tf.Kubectl: {Source: "alekc/kubectl", Version: "~> 2.1.3"},
	"tls":      {Source: "hashicorp/tls", Version: "~> 4.1"},
	"gitlab":   {Source: "gitlabhq/gitlab", Version: ">= 16.4.1, < 20.0.0"},
	"github":   {Source: "integrations/github", Version: ">= 5.45.0, < 7.0.0"},
	"rancher2": {Source: "rancher/rancher2", Version: ">= 13.1.4, < 16.0.0"},
	"google":   {Source: "hashicorp/google", Version: ">= 7.33.0, < 9.0.0"},
	"aws":      {Source: "hashicorp/aws", Version: ">= 6.0.0, < 7.0.0"},
}
