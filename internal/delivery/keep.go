//go:build fluxstack_never_set

package delivery

// "go mod tidy" and "go mod vendor" follow imports under any tag. A user's module thus keeps all that the
// provider is built from, while the user's program links none of it.
import _ "github.com/fluxstack/fluxstack/internal/provider/terraform-provider-fluxstack"
