package reconcile

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/view"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// Inputs is what Terraform works out for a group, by the objects' keys.
type Inputs struct {
	// Owner is the stack's mark. It is not known in the first plan.
	Owner   string
	Values  map[string][]Value
	Secrets map[string]Secret
	// Cluster is the inventory's. It is not known in a plan that changes the inventory.
	Cluster string
	// Unsettled says that something outside the group, which comes before it, is changing too.
	Unsettled bool
}

// Value fills one slot.
type Value struct {
	JSON      string `json:"json"`
	Sensitive bool   `json:"sensitive,omitempty"`
	Unknown   bool   `json:"-"`
}

// Secret is a Secret's values, in base64.
type Secret struct {
	// Data is nil while even the keys are unknown.
	Data map[string]string
	// Unknown lists the keys whose values are not known until the apply.
	Unknown []string
	// awaited lists the supplied keys, until their values have been looked for.
	awaited []string
}

// unknownText fills a slot whose value is not known yet. No declaration can hold it, as JSON's decoder makes it.
const unknownText = "\x00(known after apply)"

// desired is an object with its inputs.
type desired struct {
	*wire.Object
	values []Value
	// secret is nil but for a Secret with values.
	secret *Secret
	// arrives says that this apply takes the object from Flux.
	arrives bool
	// fromChart marks an object of a Helm release.
	fromChart bool
}

func (in Inputs) desired(o *wire.Object) desired {
	d := desired{Object: o, values: in.Values[o.Key]}
	if secret, holdsValues := in.Secrets[o.Key]; holdsValues {
		d.secret = new(secret.expecting(o.Supplied))
	}
	return d
}

func (d desired) hasUnknownSlot() bool {
	return slices.ContainsFunc(d.values, func(v Value) bool { return v.Unknown })
}

func (d desired) isKnown() bool {
	return !d.hasUnknownSlot() && (d.secret == nil || d.secret.Data != nil && d.secret.Unknown == nil)
}

func (d desired) secretKeys() []string {
	if d.secret == nil {
		return nil
	}
	keys := slices.AppendSeq(slices.Concat(d.secret.Unknown, d.secret.awaited), maps.Keys(d.secret.Data))
	return slices.Sorted(slices.Values(keys))
}

func (d desired) digest() string {
	hash := sha256.New()
	hash.Write(d.Template)
	for _, value := range d.values {
		fmt.Fprintf(hash, "\x00%s\x00%t", value.JSON, value.Sensitive)
	}
	return base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:15])
}

func (d desired) decode(masked bool) (spec wire.Spec, err error) {
	texts := make([]string, len(d.values))
	for i, value := range d.values {
		switch {
		case value.Unknown:
			texts[i] = quote(unknownText)
		case value.Sensitive && masked:
			texts[i] = quote(view.Masked)
		default:
			texts[i] = value.JSON
		}
	}
	// This decoder keeps whole numbers whole, as the server's answers have them.
	err = utiljson.Unmarshal(d.Fill(texts), &spec)
	return spec, err
}

func quote(text string) string {
	encoded, _ := json.Marshal(text) // any string can be encoded
	return string(encoded)
}

// spec is what is sent.
func (d desired) spec() (wire.Spec, error) {
	spec, err := d.decode(false)
	if err != nil || d.secret == nil {
		return spec, err
	}
	data := make(map[string]any, len(d.secret.Data))
	for key, value := range d.secret.Data {
		data[key] = value
	}
	spec.Body["data"] = data
	return spec, nil
}

// shown is what a plan may print.
func (d desired) shown() (kube.Map, error) {
	spec, err := d.decode(true)
	return spec.Body.Without("metadata", "annotations", d.Prompt), err
}

// view reports false while a value in it is unknown. It has in full those of a CRD's schemas that prior has.
func (d desired) view(prior string) (text string, known bool, err error) {
	body, err := d.shown()
	if d.ID().GroupKind == kube.Definition {
		body = view.Abridged(body, view.ShownSchemas(prior))
	}
	text = view.Text(body)
	return text, !strings.Contains(text, strings.Trim(quote(unknownText), `"`)), err
}

// sensitiveTexts lists what no plan, error or status may print.
func (d desired) sensitiveTexts() (texts []string) {
	for _, value := range d.values {
		text := value.JSON
		// A number stays as it is written.
		_ = json.Unmarshal([]byte(value.JSON), &text)
		if value.Sensitive {
			texts = append(texts, text)
		}
	}
	if d.secret != nil {
		for _, encoded := range d.secret.Data {
			plain, _ := base64.StdEncoding.DecodeString(encoded)
			texts = append(texts, encoded, string(plain))
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// shortestRedacted spares messages the loss of each "1" or "on", which tells more than it hides.
const shortestRedacted = 4

// failure hides the values that the server's messages repeat.
func (d desired) failure(err error) Failure {
	message := err.Error()
	texts := d.sensitiveTexts()
	slices.SortFunc(texts, func(a, b string) int { return len(b) - len(a) })
	for _, text := range texts {
		if len(text) >= shortestRedacted {
			escaped := strings.Trim(fmt.Sprintf("%q", text), `"`)
			message = strings.NewReplacer(text, view.Masked, escaped, view.Masked).Replace(message)
		}
	}
	if message != err.Error() {
		err = errors.New(message)
	}
	return Failure{Key: d.Key, Position: d.Position, Err: err}
}
