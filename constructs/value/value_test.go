package value_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/value"
)

func TestNoVerbPrintsTheText(t *testing.T) {
	config := struct{ Token value.Value }{value.Text("hunter2")}
	if printed := fmt.Sprintf("%v %+[1]v %#[1]v %[1]s", config); strings.Contains(printed, "hunter2") {
		t.Error(printed)
	}
}
