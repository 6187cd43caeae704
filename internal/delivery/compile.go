package delivery

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const mainPackage = modulePath + "/internal/provider/" + programName

// compile leaves it to Go to say whether the last build is still good, which spares the link.
func compile(store cache, platform Platform) (build, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return build{}, errors.New("building it takes Go, and there is no go on the PATH; install it from https://go.dev/dl")
	}
	from, err := findSource()
	if err != nil {
		return build{}, err
	}
	// A folder of its own keeps other processes from seeing half a program.
	draft, err := os.MkdirTemp(store.dir, "draft-")
	if err != nil {
		return build{}, err
	}
	defer os.RemoveAll(draft)
	last, output := store.file("last", from.dir, platform), filepath.Join(draft, programName)
	if err := linkOrCopy(last, output); err != nil {
		fmt.Fprintf(os.Stderr, "Building the Terraform provider for %s. The first time can take a few minutes.\n", platform)
	}
	// These settings give the same bytes in any folder, and a program that needs no C library.
	env := append(platform.goEnv(), "CGO_ENABLED=0")
	_, err = from.runGo(env, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output, mainPackage)
	if err != nil {
		return build{}, fmt.Errorf("%w%s", err, from.remedy())
	}
	compiled, err := store.add(platform, output, "compiled", linkOrCopy)
	if err != nil {
		return build{}, err
	}
	return compiled, os.Rename(output, last)
}

func (s source) runGo(env []string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.Command("go", args...)
	command.Dir, command.Stderr = s.dir, &stderr
	command.Env = append(command.Environ(), env...)
	if !s.isUsers {
		// The user's workspace does not hold this module.
		command.Env = append(command.Env, "GOWORK=off")
	}
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(output)), nil
}
