// Package value says where a secret value comes from, so that a literal and a reference look different.
package value

// Value is text, a file, a Terraform variable, an environment variable or a generated value. In the project file, a plain
// string is text.
type Value struct {
	// Text is the value itself. In Go it may hold cdktf tokens.
	Text string `json:"text"`
	// File is a path. Terraform reads the file when it runs, so the content is never copied.
	File string `json:"file"`
	// Variable names a sensitive Terraform variable, which is declared for you.
	Variable string `json:"variable"`
	// Env names a variable in the environment of Terraform. It is for Secrets and secretValues, on engine native.
	Env string `json:"env"`
	// Generate makes a random value once, which only the cluster holds. It is for a Secret's keys, on engine native.
	Generate *Generated `json:"generate"`
	// AllowEmpty lets variable or env be empty. By default that fails the plan, as an unset CI secret would blank a password.
	AllowEmpty bool `json:"allowEmpty"`
}

// Generated is a random value of letters and digits. A value that the Secret already has is kept.
type Generated struct {
	// Length is from 8 to 4096. The default is 32. Changing it makes no new value.
	Length int `json:"length"`
	// Rotation is any text. Changing it makes a new value.
	Rotation string `json:"rotation"`
}

// Text returns a value that is literal, but for any cdktf tokens in it.
func Text(text string) Value { return Value{Text: text} }

// File returns the content of a file: byte for byte in a Secret's data, and as text for a key, a certificate,
// a token or a password.
func File(path string) Value { return Value{File: path} }

// Variable returns the value of a sensitive Terraform variable. Set it with TF_VAR_name or a .tfvars file.
func Variable(name string) Value { return Value{Variable: name} }

// Env returns the value of a variable in the environment of Terraform.
func Env(name string) Value { return Value{Env: name} }

// Generate returns a random value that is made once, and that only the cluster holds.
func Generate(settings Generated) Value { return Value{Generate: &settings} }

// IsZero reports whether nothing is set. Where a value is optional, that means it is left out.
func (v Value) IsZero() bool { return v == Value{} }

// UnmarshalText reads the project file's short form.
func (v *Value) UnmarshalText(text []byte) error {
	*v = Text(string(text))
	return nil
}

// GoString hides text from %#v too.
func (v Value) GoString() string { return "value.Value(" + v.String() + ")" }

// String hides text, so that printing a config leaks nothing.
func (v Value) String() string {
	switch {
	case v.File != "":
		return "file " + v.File
	case v.Variable != "":
		return "variable " + v.Variable
	case v.Env != "":
		return "env " + v.Env
	case v.Generate != nil:
		return "generated"
	}
	return "text"
}
