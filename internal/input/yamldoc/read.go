package yamldoc

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// MaxFileBytes is the largest file that is read, set well above real use.
const MaxFileBytes = 128 << 20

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
