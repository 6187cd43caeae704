// Package sops reads files that SOPS encrypted, and decrypts them through its program.
package sops

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Format is a kind of file, as sops names it.
type Format string

// The formats.
const (
	YAML   Format = "yaml"
	JSON   Format = "json"
	Dotenv Format = "dotenv"
	INI    Format = "ini"
)

var (
	dotenvChecksum = regexp.MustCompile(`(?m)^sops_mac=`)
	iniSection     = regexp.MustCompile(`(?m)^\[sops\]$`)
	ciphertext     = regexp.MustCompile(`^ENC\[AES256_GCM,data:([^,]*),iv:[^,]+,tag:[^,]+,type:(\w+)\]$`)
)

// FormatOf goes by an encrypted file's text, since its name may end in anything.
func FormatOf(text string) Format {
	switch {
	case dotenvChecksum.MatchString(text):
		return Dotenv
	case iniSection.MatchString(text):
		return INI
	case json.Valid([]byte(text)):
		return JSON
	}
	return YAML
}

// TypeOf returns the type of an encrypted value, such as str or int, and nothing for any other text.
func TypeOf(value string) string {
	if match := ciphertext.FindStringSubmatch(value); match != nil {
		return match[2]
	}
	return ""
}

// Assignment is one entry of a dotenv file.
type Assignment struct {
	Key, Value string
	Line       int
}

// Assignments reads a dotenv file as sops does, for which quotes are part of a value. It leaves out SOPS's own entries.
func Assignments(text string) (found []Assignment) {
	for i, line := range strings.Split(text, "\n") {
		if line == "" || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "sops_") {
			continue
		}
		key, value, _ := strings.Cut(line, "=")
		found = append(found, Assignment{Key: key, Value: strings.ReplaceAll(value, `\n`, "\n"), Line: i + 1})
	}
	return found
}

// documents decodes a file. Its error may quote the text.
func documents(text string, format Format) (all []any, err error) {
	if format == Dotenv {
		entries := map[string]any{}
		for _, a := range Assignments(text) {
			entries[a.Key] = a.Value
		}
		return []any{entries}, nil
	}
	decode := yaml.NewDecoder(strings.NewReader(text)).Decode
	if format == JSON {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		decode = decoder.Decode
	}
	for {
		var document any
		err := decode(&document)
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return nil, err
		}
		all = append(all, document)
	}
}
