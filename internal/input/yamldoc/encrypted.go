package yamldoc

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

var unreadableOpenings = map[string]string{
	"\x00GITCRYPT":                       "is still encrypted with git-crypt; unlock the repository",
	"$ANSIBLE_VAULT;":                    "is still encrypted with Ansible Vault; decrypt it first",
	"age-encryption.org/":                "is still encrypted with age; decrypt it first",
	"-----BEGIN AGE ENCRYPTED FILE-----": "is still encrypted with age; decrypt it first",
	"-----BEGIN PGP MESSAGE-----":        "is still encrypted with PGP; decrypt it first",
	"version https://git-lfs.":           "is a Git LFS pointer; run git lfs pull",
}

// CheckReadable refuses content that stands in for the real file.
func CheckReadable(name string, content []byte) error {
	for opening, cause := range unreadableOpenings {
		if bytes.HasPrefix(content, []byte(opening)) {
			return problem.InFile(problem.Position{File: name, Line: 1}, "%s", cause)
		}
	}
	return nil
}

// sopsChecksum is how SOPS ends a file, in each of its formats: YAML, JSON, dotenv and INI.
var sopsChecksum = regexp.MustCompile(`\b(sops_)?mac["']?\s*[:=]\s*["']?ENC\[AES256_GCM,`)

// IsSOPS reports whether content is a file that SOPS encrypted, or one value from it.
func IsSOPS(content []byte) bool {
	const opening = "ENC[AES256_GCM,"
	text := decodeLeniently(content)
	return strings.HasPrefix(text, opening) || strings.Contains(text, opening) && sopsChecksum.MatchString(text)
}
