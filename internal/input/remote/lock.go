// Package remote fetches inputs from the network, and pins them in fluxstack.lock.
package remote

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// LockName is the lock file's name, beside the project file.
const LockName = "fluxstack.lock"

const lockVersion = 1

// pins is the lock file. It is a stored format: later versions must read what this one wrote.
type pins struct {
	Version  int                 `yaml:"version"`
	URLs     map[string]string   `yaml:"urls,omitempty"`
	Charts   map[string]chartPin `yaml:"charts,omitempty"`
	HostKeys map[string][]string `yaml:"hostKeys,omitempty"`
}

func newPins() pins {
	return pins{
		Version: lockVersion, URLs: map[string]string{}, Charts: map[string]chartPin{}, HostKeys: map[string][]string{},
	}
}

// Mode says what to do about an input that is already pinned.
type Mode string

const (
	// Verify fetches it again and stops if it changed. When the network fails, the pin serves.
	Verify Mode = ""
	// Offline trusts the pin, and fetches only what is not at hand.
	Offline Mode = "offline"
	// Update accepts whatever is there now.
	Update Mode = "update"
)

// Store is one project's remote inputs.
type Store struct {
	Mode Mode
	// Log takes what a user should see: new pins, and the progress of slow downloads.
	Log io.Writer

	dir    string
	mutex  sync.Mutex
	loaded bool
	pinned pins
	// used holds the pins that this run asked for.
	used    pins
	fetched map[any]func() (any, error)
}

// NewStore returns the store whose lock file is in dir. FLUXSTACK_LOCK sets its mode.
func NewStore(dir string) *Store {
	return &Store{
		Mode: Mode(os.Getenv("FLUXSTACK_LOCK")), Log: os.Stderr,
		dir: dir, used: newPins(), fetched: map[any]func() (any, error){},
	}
}

// Once does work for the first caller with a key, and gives later ones the same answer. As in a context, each use has
// a type of key of its own.
func Once[T any](s *Store, key any, work func() (T, error)) (T, error) {
	s.mutex.Lock()
	if s.fetched[key] == nil {
		s.fetched[key] = sync.OnceValues(func() (any, error) { return work() })
	}
	answer := s.fetched[key]
	s.mutex.Unlock()
	result, err := answer()
	return result.(T), err
}

// locked runs action with the lock file loaded.
func (s *Store) locked(action func() error) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.loaded {
		var problems problem.List
		problem.OneOf(&problems, "FLUXSTACK_LOCK", s.Mode, Offline, Update)
		if problems != nil {
			return errors.New(problems.Error())
		}
		pinned, err := s.read()
		if err != nil {
			return err
		}
		s.pinned, s.loaded = pinned, true
	}
	return action()
}

func (s *Store) read() (pins, error) {
	read := newPins()
	text, err := yamldoc.ReadText(LockName, filepath.Join(s.dir, LockName))
	if errors.Is(err, fs.ErrNotExist) {
		return read, nil
	} else if err != nil {
		return read, err
	}
	root, err := yamldoc.Root(LockName, text)
	if err != nil {
		return read, err
	}
	var stored pins
	position := problem.Position{File: LockName, Line: 1}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	err = decoder.Decode(&stored)
	if mistyped, isMistyped := errors.AsType[*yaml.TypeError](err); isMistyped {
		_, _ = fmt.Sscanf(mistyped.Errors[0], "line %d:", &position.Line)
	}
	switch {
	case stored.Version > lockVersion:
		return read, problem.InFile(position, "has version %d, which needs a newer fluxstack", stored.Version)
	case root == nil || err != nil || stored.Version != lockVersion:
		return read, problem.InFile(position, "is damaged; restore it from Git, or delete it to pin everything anew")
	}
	maps.Copy(read.URLs, stored.URLs)
	maps.Copy(read.Charts, stored.Charts)
	maps.Copy(read.HostKeys, stored.HostKeys)
	return read, nil
}

func (s *Store) write(p pins) error {
	var text strings.Builder
	text.WriteString("# Remote inputs, pinned by fluxstack. Commit this file; `fluxstack lock` refreshes it.\n")
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(p); err != nil {
		return err
	}
	return files.Replace(filepath.Join(s.dir, LockName), []byte(text.String()), files.Public)
}

// Count returns how many pins this run used, and how many it did not.
func (s *Store) Count() (used, unused int, err error) {
	err = s.locked(func() error {
		used = s.used.count()
		unused = s.pinned.count() - used
		return nil
	})
	return used, unused, err
}

func (p pins) count() int { return len(p.URLs) + len(p.Charts) + len(p.HostKeys) }

// Prune drops the pins that this run did not use.
func (s *Store) Prune() error {
	return s.locked(func() error {
		if s.used.count() == s.pinned.count() {
			return nil
		}
		return s.write(s.used)
	})
}

func (s *Store) logf(format string, args ...any) { _, _ = fmt.Fprintf(s.Log, format, args...) }
