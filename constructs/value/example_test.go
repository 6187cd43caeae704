package value_test

import (
	"fmt"

	"github.com/fluxstack/fluxstack/constructs/value"
)

// Printing a value shows where it comes from, and never its text.
func ExampleValue() {
	fmt.Println(value.Variable("ci_token"))
	fmt.Println(value.File("secrets/config.json"))
	fmt.Println(value.Text("hunter2"))
	// Output:
	// variable ci_token
	// file secrets/config.json
	// text
}
