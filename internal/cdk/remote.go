package cdk

import (
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/fluxstack/fluxstack/internal/input/remote"
)

// RemoteOf returns the remote inputs of the project that a construct is in.
func RemoteOf(scope constructs.Construct) *remote.Store {
	return StackOf(scope).Remote
}
