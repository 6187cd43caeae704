package provider

import (
	"context"
	"os"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// Serve answers Terraform until it hangs up.
func Serve() error {
	go exitWithParent()
	create := func() provider.Provider { return fluxstack{} }
	options := providerserver.ServeOpts{Address: "registry.terraform.io/" + wire.Source}
	return providerserver.Serve(context.Background(), create, options)
}

// exitWithParent keeps the provider of a killed Terraform from staying on.
func exitWithParent() {
	for parent := os.Getppid(); os.Getppid() == parent; {
		time.Sleep(100 * time.Millisecond)
	}
	os.Exit(1)
}
