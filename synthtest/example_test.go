package synthtest_test

import (
	"fmt"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/synthtest"
)

func ExampleError() {
	err := synthtest.Error(func(stack cdktf.TerraformStack) error {
		_, err := cluster.New(stack, "prod", cluster.Config{Context: "prod", CurrentContext: true})
		return err
	})
	fmt.Println(err)
	// Output: cluster "prod": context and currentContext exclude each other; keep one
}
