package apply

import (
	"strconv"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
)

// Supplied says where the provider of engine native finds values of a Secret as it runs. Each has a stand-in among the
// Secret's values, by which it is listed here, so that checks and patches treat its key like any other.
type Supplied map[string]Source

// Add returns the stand-in for a source. It must be a whole value of the Secret's data or stringData.
func (s Supplied) Add(source Source) string {
	standIn := expr.Quote("supplied value " + strconv.Itoa(len(s))).Text()
	s[standIn] = source
	return standIn
}

// Source is where one value comes from. Set one field.
type Source struct {
	Env       *Env
	Generated *Generated
	Encrypted *Encrypted
	// Logins are joined into the value of an image pull secret.
	Logins []Login
}

// Setting is the name under which users know the source.
func (s Source) Setting() string {
	switch {
	case s.Generated != nil:
		return "generate"
	case s.Encrypted != nil:
		return "SOPS"
	}
	return "env"
}

// Env is a variable in the environment of Terraform.
type Env struct {
	Name       string
	AllowEmpty bool
}

// Generated is a random value that only the cluster holds.
type Generated struct {
	Length int
	// Rotation may hold tokens. A change to it makes a new value.
	Rotation string
	// Namespaces lists those whose Secrets of this name share the value. The Secret's own always does.
	Namespaces []string
}

// Encrypted is one value of a file that SOPS encrypted.
type Encrypted struct {
	// File is the name by which the user knows it, and Text is what sops is given.
	File, Text string
	// Ciphertext is the value as it stands in Text.
	Ciphertext string
	// IsBase64 says that the decrypted value is encoded already.
	IsBase64 bool
}

// Login is that of one registry.
type Login struct {
	Host               string
	Username, Password LoginPart
}

// LoginPart comes from the environment or, if Env is nil, is Text, which may hold tokens.
type LoginPart struct {
	Env  *Env
	Text string
}
