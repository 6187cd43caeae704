package yamldoc

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// ReadAll reads an opened file, refusing one past the size limit before it reads any of it.
func ReadAll(name string, file fs.File) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	tooLarge := problem.InFile(problem.Position{File: name}, "is larger than the limit of %d MiB", MaxFileBytes>>20)
	if info.Size() > MaxFileBytes {
		return nil, tooLarge
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(file, MaxFileBytes+1))
	if content.Len() > MaxFileBytes {
		return nil, tooLarge // a pipe has no size
	}
	return content.Bytes(), Named(name, err)
}

// ReadBytes reads the file at path. Errors call it by name, as the user wrote it.
func ReadBytes(name, path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Named(name, err)
	}
	defer func() { _ = file.Close() }()
	return ReadAll(name, file)
}

// Named replaces the full path in a file error with the name that the user knows.
func Named(name string, err error) error {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		return &fs.PathError{Op: "read", Path: name, Err: pathError.Err}
	}
	return err
}

// ReadText reads the file at path as text.
func ReadText(name, path string) (string, error) {
	content, err := ReadBytes(name, path)
	if err != nil {
		return "", err
	}
	return Text(name, content)
}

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

// decodeLeniently follows a byte order mark, and leaves all other bytes as they are.
func decodeLeniently(content []byte) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // its decoders replace what is invalid
	return string(decoded)
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text decodes a file as UTF-8, or as its byte order mark says, with Unix line ends.
func Text(name string, content []byte) (string, error) {
	if err := CheckReadable(name, content); err != nil {
		return "", err
	}
	text := decodeLeniently(content)
	if strings.Contains(text, "\r") {
		text = newlines.Replace(text)
	}
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		bad := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 })
		return "", problem.InFile(problem.Position{File: name, Line: 1 + strings.Count(text[:bad], "\n")}, "is not UTF-8 text; save it as UTF-8")
	}
	return text, nil
}
