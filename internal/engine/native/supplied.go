package native

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// withRotations notes on a Secret what its generated values were made for, since state may be lost.
func withRotations(body kube.Map, o *engine.Object) kube.Map {
	rotations := map[string]any{}
	for key, source := range o.Sources() {
		if source.Generated != nil {
			rotations[key] = asText(source.Generated.Rotation)
		}
	}
	if len(rotations) == 0 {
		return body
	}
	return body.With(expr.StrictJSON(rotations), "metadata", "annotations", wire.RotationsAnnotation)
}

// asText keeps an expression that gives a number from making the note unreadable.
func asText(text string) string {
	if expr.IsValue(text) {
		return expr.Quote(text).Text()
	}
	return text
}

// supply tells the provider where to find a Secret's supplied values, and returns the Secret with those that are left
// to Terraform.
func (e *Engine) supply(o *engine.Object, described *wire.Object) apply.Object {
	sources := o.Sources()
	given := &givenValues{o.Object}
	if len(sources) > 0 {
		described.Supplied = map[string]wire.Origin{}
	}
	for _, key := range slices.Sorted(maps.Keys(sources)) {
		given.Body = given.Body.Without("data", key).Without("stringData", key)
		switch source := sources[key]; {
		case source.Env != nil:
			described.Supplied[key] = fromEnv(source.Env)
		case source.Generated != nil:
			namespaces := slices.Sorted(slices.Values(append([]string{o.Namespace}, source.Generated.Namespaces...)))
			described.Supplied[key] = wire.Origin{Length: source.Generated.Length, Namespaces: slices.Compact(namespaces)}
		case source.Encrypted != nil:
			described.Supplied[key] = e.fromEncrypted(source.Encrypted)
		default:
			described.Supplied[key] = given.fromLogins(source.Logins)
		}
	}
	e.refuseStrayStandIns(o, given.Body)
	return given.Object
}

// refuseStrayStandIns finds what a patch or an edit has made of a value that it could not see.
func (e *Engine) refuseStrayStandIns(o *engine.Object, rest kube.Map) {
	for key := range rest.Map("stringData") {
		rest = rest.Without("data", key)
	}
	for _, standIn := range slices.Sorted(maps.Keys(o.Supplied)) {
		holdsIt := func(text string) bool { return strings.Contains(text, standIn) }
		if jsondata.AnyString(map[string]any(rest), holdsIt) {
			e.Out.Refuse(o, "a value from %s can only be the whole value of a key", o.Supplied[standIn].Setting())
			return
		}
	}
}

func fromEnv(env *apply.Env) wire.Origin {
	return wire.Origin{Env: env.Name, AllowEmpty: env.AllowEmpty}
}

// fromEncrypted has the file go along with the objects, so that a saved plan is tied to it and the folder can move.
func (e *Engine) fromEncrypted(value *apply.Encrypted) wire.Origin {
	if e.encrypted == nil {
		e.encrypted = map[string]wire.EncryptedFile{}
	}
	id := wire.Digest([]byte(value.Text))[:24]
	e.encrypted[id] = wire.EncryptedFile{Name: value.File, Text: value.Text}
	return wire.Origin{File: id, Ciphertext: value.Ciphertext, IsBase64: value.IsBase64}
}

// givenValues is a Secret as Terraform gets it.
type givenValues struct{ apply.Object }

func (g *givenValues) fromLogins(logins []apply.Login) wire.Origin {
	source := wire.Origin{Logins: map[string]wire.Login{}}
	for i, login := range logins {
		// No key of a Secret has a space.
		source.Logins[expr.Plain(login.Host)] = wire.Login{
			Username: g.fromPart(fmt.Sprintf("username %d", i), login.Username),
			Password: g.fromPart(fmt.Sprintf("password %d", i), login.Password),
		}
	}
	return source
}

func (g *givenValues) fromPart(name string, part apply.LoginPart) wire.Origin {
	if part.Env != nil {
		return fromEnv(part.Env)
	}
	g.Body = g.Body.With(part.Text, "stringData", name)
	return wire.Origin{Input: name}
}

// requireValues fails a plan, and not a destroy, in which the provider lacks a value.
func requireValues() *tf.Lifecycle {
	return &tf.Lifecycle{Postcondition: []tf.Condition{{
		Condition:    expr.Value("!startswith(self.status, %s)", expr.Quote(wire.LackingStatus)),
		ErrorMessage: expr.Ref("self.status"),
	}}}
}
