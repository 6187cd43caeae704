package provider

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// Serve answers Terraform until it hangs up.
func Serve() error {
	// The framework would send Terraform a trace line for each object in each call, at a cost that grows with the
	// square of their number.
	const logLevel = "TF_LOG_SDK_FRAMEWORK"
	if err := os.Setenv(logLevel, cmp.Or(os.Getenv(logLevel), "warn")); err != nil {
		return err
	}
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
