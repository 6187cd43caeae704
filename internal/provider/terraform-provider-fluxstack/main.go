// Command terraform-provider-fluxstack is the provider alone, for programs that do not hold it.
package main

import (
	"log"

	"github.com/fluxstack/fluxstack/internal/provider"
)

func main() {
	if err := provider.Serve(); err != nil {
		log.Fatal(err)
	}
}
