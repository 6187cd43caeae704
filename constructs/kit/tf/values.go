package tf

// Output is an output value.
type Output struct {
	Value       string `json:"value"`
	Description string `json:"description"`
}

// Variable is an input variable.
type Variable struct {
	Type      string `json:"type"`
	Sensitive bool   `json:"sensitive,omitempty"`
	// NeedsValue has a plan fail if the variable is empty, and a Secret uses it.
	NeedsValue bool `json:"-"`
}

// FilesDir is the folder, beside cdk.tf.json, for the files that it refers to.
const FilesDir = "fluxstack"
