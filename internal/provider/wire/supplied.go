package wire

// RotationsAnnotation holds, as JSON, the rotation setting under which each generated key of a Secret got its value.
const RotationsAnnotation = "fluxstack/rotations"

// LackingStatus starts the planned status of a group for which a supplied value cannot be had. A postcondition fails the
// plan on it. The provider's own error would also stop a destroy, which plans first and needs no values.
const LackingStatus = "A Secret's value cannot be had."

// EmptyVariable says what to do about a variable that the environment lacks.
func EmptyVariable(name string) string {
	return "the environment variable " + name + " is unset or empty\n" +
		"Set it where Terraform runs or, if empty is meant, write {env: " + name + ", allowEmpty: true}."
}

// Origin says where the provider finds one value of a Secret. One of Env, Length, File, Input and Logins is set.
type Origin struct {
	// Env names a variable of the environment.
	Env        string `json:"env,omitempty"`
	AllowEmpty bool   `json:"allowEmpty,omitempty"`

	// Length is that of a generated value, which the Secrets of this name in Namespaces share.
	Length     int      `json:"length,omitempty"`
	Namespaces []string `json:"namespaces,omitempty"`

	// File is a key of the file's Encrypted, and Ciphertext one of the values there.
	File       string `json:"file,omitempty"`
	Ciphertext string `json:"ciphertext,omitempty"`
	IsBase64   bool   `json:"isBase64,omitempty"`

	// Input names one of the Secret's values from Terraform, which is part of a login and no key of its own.
	Input string `json:"input,omitempty"`
	// Logins are by registry.
	Logins map[string]Login `json:"logins,omitempty"`
}

// Login is one entry of an image pull secret.
type Login struct {
	Username Origin `json:"username"`
	Password Origin `json:"password"`
}

// EncryptedFile is a copy of a file that SOPS encrypted.
type EncryptedFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
}
