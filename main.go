// Command fluxstack turns a project file into Terraform JSON. With no argument, it synthesizes.
// Started by Terraform, it is the provider.
package main

import (
	"os"
	"runtime/debug"

	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/cli"
	"github.com/fluxstack/fluxstack/internal/delivery"
	"github.com/fluxstack/fluxstack/internal/provider"
)

func main() {
	delivery.ActAsProvider(serveProvider)
	if os.Getenv("GOGC") == "" {
		// Nearly all that is parsed stays live, so collecting sooner saves memory and costs little time.
		debug.SetGCPercent(65)
	}
	os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr))
}

func serveProvider() error {
	// jsii unpacks itself to a temporary folder as the program starts, and Terraform may kill a provider.
	cdk.Stop()
	return provider.Serve()
}
