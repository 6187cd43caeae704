// Package files resolves users' paths, and writes files so that a failure leaves the old ones whole.
package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Permissions for files that anyone may read, and for those that hold secrets.
const (
	Public  fs.FileMode = 0o644
	Private fs.FileMode = 0o600
)

// Resolve returns where a path points when it is written in a project in dir.
func Resolve(dir, path string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Write writes a file, making its folders.
func Write(path string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, mode)
}

// Replace writes a file beside its place and renames it there.
func Replace(path string, content []byte, mode fs.FileMode) error {
	return Stream(path, mode, func(out *os.File) error {
		_, err := out.Write(content)
		return err
	})
}

// Stream is Replace for content that is written piece by piece.
func Stream(path string, mode fs.FileMode, write func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	writeErr := write(draft)
	chmodErr := draft.Chmod(mode)
	closeErr := draft.Close()
	if err := errors.Join(writeErr, chmodErr, closeErr); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// Relative returns the way from one folder to another, with forward slashes. It sees through links,
// since ".." is followed physically.
func Relative(from, to string) (string, error) {
	way, err := filepath.Rel(physical(from), physical(to))
	return filepath.ToSlash(way), err
}

func physical(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(physical(parent), filepath.Base(path))
	}
	return path
}
