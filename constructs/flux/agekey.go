package flux

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/value"
)

func (in *installation) addAgeKey() *kustomizev1.Decryption {
	if in.config.AgeKey.IsZero() {
		return nil
	}
	data := map[string]value.Value{"identity.agekey": in.ageKey()}
	name := in.addSecret("ageKey", "sops-age", secret.Config{Data: data})
	return &kustomizev1.Decryption{Provider: "sops", SecretRef: local(name)}
}

func (in *installation) ageKey() value.Value {
	if secretvalue.IsSupplied(in.config.AgeKey) {
		return secretvalue.PassOn(in.Builder, "ageKey", in.config.AgeKey)
	}
	key := secretvalue.Text(in.Builder, "ageKey", in.config.AgeKey)
	if key.Content != nil {
		in.Problems.Add("ageKey", checkIdentities(string(key.Content)))
	}
	return value.Text(key.Text)
}

var ageIdentity = regexp.MustCompile(`^AGE-[0-9A-Z-]+$`)

// checkIdentities is as strict as SOPS, where one odd line fails the whole file.
func checkIdentities(text string) error {
	err := errors.New("holds no AGE-SECRET-KEY; give the file that age-keygen wrote")
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSuffix(line, "\r")
		switch {
		case ageIdentity.MatchString(line):
			err = nil
		case line != "" && line[0] != '#':
			return fmt.Errorf("line %d is not a comment, or an AGE-SECRET-KEY with no spaces around it", i+1)
		}
	}
	return err
}
