package reconcile

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/internal/sops"
)

// Some of a Secret's values come not from Terraform, but from the environment, from SOPS or from the cluster. An outline
// knows only their keys, which the file names, so Terraform's two plans agree whatever the values have come to.

// findings holds what a run finds only once.
type findings struct {
	mutex sync.Mutex
	// decrypted is by the file's id.
	decrypted map[string]func() (map[string]string, error)

	// generating is held while a generated value is settled, so that copies in different groups get the same one.
	generating sync.Mutex
	generated  map[string]string
}

// expecting returns a copy of what Terraform gave, with the supplied keys in the place of any parts of logins.
func (given Secret) expecting(supplied map[string]wire.Origin) Secret {
	if given.Data == nil || supplied == nil {
		return given
	}
	secret := Secret{Data: maps.Clone(given.Data), awaited: slices.Sorted(maps.Keys(supplied))}
	parts := map[string]bool{}
	for _, source := range supplied {
		for _, login := range source.Logins {
			parts[login.Username.Input], parts[login.Password.Input] = true, true
		}
	}
	maps.DeleteFunc(secret.Data, func(key, _ string) bool { return parts[key] })
	for _, key := range given.Unknown {
		if !parts[key] {
			secret.Unknown = append(secret.Unknown, key)
		}
	}
	return secret
}

// supply finds the supplied values of a group's Secrets. Those that it cannot find become unknown. The client is nil
// for a cluster that the apply has yet to make.
func (s *Session) supply(ctx context.Context, client *api.Client, outline Outline, inputs Inputs) []Failure {
	failures := make([][]Failure, len(outline.desired))
	each(len(outline.desired), func(i int) {
		if d := outline.desired[i]; d.secret != nil && d.secret.awaited != nil {
			from := supplier{Session: s, desired: d, client: client, given: inputs.Secrets[d.Key], stackMark: inputs.Owner}
			failures[i] = from.fill(ctx)
		}
	})
	return slices.Concat(failures...)
}

// supplier finds the values of one Secret.
type supplier struct {
	*Session
	desired
	client    *api.Client
	given     Secret
	stackMark string
}

var errNotYetKnown = errors.New("is not known until the apply")

func (s supplier) fill(ctx context.Context) (failures []Failure) {
	keys := s.secret.awaited
	s.secret.awaited = nil
	for _, key := range keys {
		if slices.Contains(s.secretKeys(), key) {
			failures = append(failures, s.failure(fmt.Errorf("the key %s is also in its mapVariable; keep one", key)))
			continue
		}
		value, err := s.find(ctx, key, s.Supplied[key])
		if err == nil {
			s.secret.Data[key] = base64.StdEncoding.EncodeToString([]byte(value))
			continue
		}
		s.secret.Unknown = append(s.secret.Unknown, key)
		isRepeated := slices.ContainsFunc(failures, func(f Failure) bool { return f.Err.Error() == err.Error() })
		if !errors.Is(err, errNotYetKnown) && !isRepeated {
			failures = append(failures, Failure{Key: s.Key, Position: s.Position, Err: err})
		}
	}
	return failures
}

func (s supplier) find(ctx context.Context, key string, source wire.Origin) (string, error) {
	switch {
	case source.Env != "":
		return fromEnvironment(source)
	case source.File != "":
		return s.fromEncrypted(ctx, key, source)
	case source.Logins != nil:
		return s.fromLogins(ctx, key, source.Logins)
	case source.Input != "":
		return s.fromTerraform(source.Input)
	}
	return s.generate(ctx, key, source)
}

func fromEnvironment(source wire.Origin) (string, error) {
	value := os.Getenv(source.Env)
	if value == "" && !source.AllowEmpty {
		return "", errors.New(wire.EmptyVariable(source.Env))
	}
	return value, nil
}

func (s supplier) fromTerraform(name string) (string, error) {
	encoded, isKnown := s.given.Data[name]
	if !isKnown {
		return "", errNotYetKnown
	}
	value, err := base64.StdEncoding.DecodeString(encoded)
	return string(value), err
}

func (s supplier) fromEncrypted(ctx context.Context, key string, source wire.Origin) (string, error) {
	file := s.file.Encrypted[source.File]
	values, err := s.findings.decrypt(ctx, source.File, file.Text)
	if err != nil {
		return "", fmt.Errorf("cannot decrypt %s: %w", file.Name, err)
	}
	value, found := values[source.Ciphertext]
	if !found {
		return "", fmt.Errorf("sops did not return %s in %s whole\n%s", key, file.Name,
			"It loses text that starts with a tab and has several lines. Use JSON for that, or base64 under data.")
	}
	if !source.IsBase64 {
		return value, nil
	}
	decoded, err := base64.StdEncoding.DecodeString(value)
	if err != nil {
		return "", fmt.Errorf("data.%s in %s is not base64; encode it, or move it to stringData", key, file.Name)
	}
	return string(decoded), nil
}

func (f *findings) decrypt(ctx context.Context, id, text string) (map[string]string, error) {
	f.mutex.Lock()
	if f.decrypted == nil {
		f.decrypted = map[string]func() (map[string]string, error){}
	}
	if f.decrypted[id] == nil {
		f.decrypted[id] = sync.OnceValues(func() (map[string]string, error) { return sops.Decrypt(ctx, text) })
	}
	once := f.decrypted[id]
	f.mutex.Unlock()
	return once()
}

func (s supplier) fromLogins(ctx context.Context, key string, logins map[string]wire.Login) (string, error) {
	auths := map[string]map[string]string{}
	var unknown error
	for _, host := range slices.Sorted(maps.Keys(logins)) {
		login := map[string]string{}
		for _, part := range []struct {
			name   string
			source wire.Origin
		}{{"username", logins[host].Username}, {"password", logins[host].Password}} {
			value, err := s.find(ctx, key, part.source)
			if errors.Is(err, errNotYetKnown) {
				unknown = err
			} else if err != nil {
				return "", err
			}
			login[part.name] = value
		}
		login["auth"] = base64.StdEncoding.EncodeToString([]byte(login["username"] + ":" + login["password"]))
		auths[host] = login
	}
	config, _ := json.Marshal(map[string]any{"auths": auths}) // strings only
	return string(config), unknown
}

// LackingStatus is the status that fails a plan in which these values cannot be had. It gives each cause once.
func LackingStatus(lacking []Failure) string {
	paragraphs, told := []string{wire.LackingStatus}, map[string]bool{}
	for _, failure := range lacking {
		if cause := failure.Err.Error(); !told[cause] {
			told[cause] = true
			paragraphs = append(paragraphs, failure.Position+": "+failure.Key+": "+cause)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}
