// Command fluxstack turns a project file into Terraform JSON. With no argument, it synthesizes.
package main

import (
	"os"

	"github.com/fluxstack/fluxstack/internal/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr)) }
