package yamldoc

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fluxstack/fluxstack/internal/problem"
)

// Limits on input, set well above real use.
const (
	MaxFileBytes = 128 << 20
	MaxDepth     = 200
	// MaxAliasBytes bounds what aliases may add to one document.
	MaxAliasBytes = 8 << 20
)

// ReadAll reads an opened file, refusing one past the size limit before it reads any of it.
func ReadAll(name string, file fs.File) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxFileBytes {
		return nil, problem.InFile(problem.Position{File: name}, "is larger than the limit of %d MiB", MaxFileBytes>>20)
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(file, MaxFileBytes))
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

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text decodes a file as UTF-8, or as its byte order mark says, with Unix line ends.
func Text(name string, content []byte) (string, error) {
	if err := CheckReadable(name, content); err != nil {
		return "", err
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return "", err
	}
	text := string(decoded)
	if strings.Contains(text, "\r") {
		text = newlines.Replace(text)
	}
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		bad := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 })
		return "", problem.InFile(problem.Position{File: name, Line: 1 + strings.Count(text[:bad], "\n")}, "is not UTF-8 text; save it as UTF-8")
	}
	return text, nil
}
