// Package hostkeys picks out, or scans for, the SSH host keys of one Git host.
package hostkeys

import (
	"crypto/hmac"
	"crypto/sha1"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net"
	"path"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

//go:embed known_hosts
var published string

// Both hosts serve the same keys on port 443, for networks that block 22.
var alternates = map[string]string{"ssh.github.com:443": "github.com:22", "altssh.gitlab.com:443": "gitlab.com:22"}

// Keys are one host's keys, by type.
type Keys map[string]ssh.PublicKey

// Builtin returns the published keys of github.com or gitlab.com, and none for any other host:port.
func Builtin(address string) Keys {
	if usual, isAlternate := alternates[address]; isAlternate {
		address = usual
	}
	keys, _ := Select("built-in", published, address)
	return keys
}

// Select returns the keys that known_hosts text gives for host:port. Other hosts' lines are passed over.
func Select(name, text, address string) (Keys, error) {
	keys := Keys{}
	var revoked []string
	var problems problem.List
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		fields := strings.Fields(line)
		marker := ""
		if line[0] == '@' {
			marker, fields = fields[0], fields[1:]
		}
		position := problem.Position{File: name, Line: i + 1}
		if len(fields) > 0 && strings.HasPrefix(fields[0], "ssh-") && len(fields) < 3 {
			problems.At(position, "this key has no host before it; start the line with %s", Name(address))
			continue
		}
		if len(fields) == 0 || marker == "@cert-authority" || !matches(fields[0], address) {
			continue
		}
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(strings.Join(fields[1:], " ")))
		switch {
		case err != nil:
			problems.At(position, "the key for %s is damaged; is the line cut short or wrapped?", Name(address))
		case marker == "@revoked":
			revoked = append(revoked, ssh.FingerprintSHA256(key))
		case keys[key.Type()] != nil && ssh.FingerprintSHA256(keys[key.Type()]) != ssh.FingerprintSHA256(key):
			problems.At(position, "a second %s key for %s; Flux reads only the first, so keep the current one",
				key.Type(), Name(address))
		default:
			keys[key.Type()] = key
		}
	}
	maps.DeleteFunc(keys, func(_ string, key ssh.PublicKey) bool {
		return slices.Contains(revoked, ssh.FingerprintSHA256(key))
	})
	return keys, problems.Err()
}

// Name is how known_hosts spells host:port.
func Name(address string) string { return knownhosts.Normalize(address) }

var bracketEscaper = strings.NewReplacer("[", `\[`, "]", `\]`)

// matches follows OpenSSH: a hashed name, or a list of patterns in which ! vetoes.
func matches(patterns, address string) bool {
	name := Name(address)
	if parts := strings.Split(patterns, "|"); len(parts) == 4 && parts[1] == "1" {
		salt, _ := base64.StdEncoding.DecodeString(parts[2])
		mac := hmac.New(sha1.New, salt)
		mac.Write([]byte(name))
		return base64.StdEncoding.EncodeToString(mac.Sum(nil)) == parts[3]
	}
	matched := false
	for pattern := range strings.SplitSeq(strings.ToLower(patterns), ",") {
		pattern, vetoes := strings.CutPrefix(pattern, "!")
		if ok, _ := path.Match(bracketEscaper.Replace(Name(pattern)), name); ok {
			if vetoes {
				return false
			}
			matched = true
		}
	}
	return matched
}

// KnownHosts writes the keys for host:port alone, since lines for other hosts can confuse Flux.
func (k Keys) KnownHosts(address string) string {
	var text strings.Builder
	for _, keyType := range slices.Sorted(maps.Keys(k)) {
		text.WriteString(knownhosts.Line([]string{address}, k[keyType]) + "\n")
	}
	return text.String()
}

// Fingerprints lists the keys as ssh-keygen -l and the hosts' own pages show them.
func (k Keys) Fingerprints() string {
	var lines []string
	for _, keyType := range slices.Sorted(maps.Keys(k)) {
		lines = append(lines, fmt.Sprintf("  %s %s", ssh.FingerprintSHA256(k[keyType]), keyType))
	}
	return strings.Join(lines, "\n")
}

var errKeySeen = errors.New("host key seen")

// Scan asks a server for its key of each type, as ssh-keyscan does. It never logs in.
func Scan(address string, dial func() (net.Conn, error)) (Keys, error) {
	keys := Keys{}
	for _, algorithms := range [][]string{
		{ssh.KeyAlgoED25519},
		{ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521},
		{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA},
	} {
		connection, err := dial()
		if err != nil {
			return nil, err
		}
		_, _, _, err = ssh.NewClientConn(connection, address, &ssh.ClientConfig{
			HostKeyAlgorithms: algorithms,
			HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
				keys[key.Type()] = key
				return errKeySeen
			},
		})
		_ = connection.Close()
		var noSuchKey *ssh.AlgorithmNegotiationError
		if !errors.Is(err, errKeySeen) && !errors.As(err, &noSuchKey) {
			return nil, fmt.Errorf("%s does not answer as an SSH server: %w", Name(address), err)
		}
	}
	return keys, nil
}
