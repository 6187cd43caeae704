package configfile

import (
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// keepSource turns a decoded field of type any that has the tag `source:"keep"` into a yamldoc.Fragment.
func (d *decoder) keepSource(node *yaml.Node, decoded reflect.Value, field Field) {
	if field.Tag.Get("source") == "keep" && !decoded.IsNil() {
		decoded.Set(reflect.ValueOf(yamldoc.NewFragment(d.file, node, decoded.Interface())))
	}
}
