package configfile_test

import (
	"reflect"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/configfile"
)

type Embedded struct {
	Inner string `json:"inner"`
}

type tagged struct {
	Embedded
	ClientID  string `json:"clientID,omitempty"`
	DependsOn string `json:"-"`
	Untagged  string
}

func TestFieldsAreSpelledAsInAFile(t *testing.T) {
	var all, settable []string
	for field := range reflect.TypeFor[tagged]().Fields() {
		key, _ := configfile.Key(field)
		all = append(all, key)
	}
	for _, field := range configfile.Fields(reflect.TypeFor[tagged]()) {
		settable = append(settable, field.Key)
	}
	testkit.Equal(t, all, []string{"", "clientID", "dependson", "untagged"})
	testkit.Equal(t, settable, []string{"inner", "clientID"})
}
