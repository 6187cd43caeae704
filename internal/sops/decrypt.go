package sops

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// patience leaves time to touch a hardware key.
const patience = 2 * time.Minute

// Decrypt returns the plain text of each value in a file, by its ciphertext. Plain text passes only through a pipe, and
// no error holds any. A value that sops did not print whole is left out.
func Decrypt(ctx context.Context, text string) (map[string]string, error) {
	input, output := FormatOf(text), JSON
	// As JSON, sops would print only the first document.
	if input == YAML {
		output = YAML
	}
	printed, err := run(ctx, text, input, output)
	if err != nil {
		return nil, err
	}
	sealed, sealedErr := documents(text, input)
	opened, openedErr := documents(printed, output)
	if sealedErr != nil || openedErr != nil || len(sealed) != len(opened) {
		return nil, errors.New("what sops printed does not match the file")
	}
	values := map[string]string{}
	pair(sealed, opened, values)
	return values, nil
}

// pair walks a file and its decrypted form side by side.
func pair(sealed, opened any, values map[string]string) {
	switch v := sealed.(type) {
	case map[string]any:
		fields, _ := opened.(map[string]any)
		for key, field := range fields {
			pair(v[key], field, values)
		}
	case []any:
		// An encrypted comment is an item of its list, and shifts the others.
		if items, _ := opened.([]any); len(items) == len(v) {
			for i, item := range items {
				pair(v[i], item, values)
			}
		}
	case string:
		if text, isWhole := plainText(v, opened); isWhole {
			values[v] = text
		}
	}
}

// plainText checks text against the length of its ciphertext, since sops prints some as null.
func plainText(sealed string, opened any) (text string, isWhole bool) {
	parts := ciphertext.FindStringSubmatch(sealed)
	if parts == nil {
		return "", false
	}
	switch v := opened.(type) {
	case string:
		encrypted, _ := base64.StdEncoding.DecodeString(parts[1]) // sops has decoded it
		return v, len(v) == len(encrypted)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case int, bool, json.Number:
		return fmt.Sprint(v), true
	}
	return "", false
}

func run(ctx context.Context, text string, input, output Format) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	args := []string{"--decrypt", "--input-type", string(input), "--output-type", string(output)}
	// Only the later versions read their input with no file named.
	if runtime.GOOS != "windows" {
		args = append(args, "/dev/stdin")
	}
	command := exec.CommandContext(ctx, "sops", args...)
	command.Stdin = strings.NewReader(text)
	command.WaitDelay = time.Second
	printed, err := command.Output()
	exit, hasRun := errors.AsType[*exec.ExitError](err)
	switch {
	// An agent that sops has started may hold the pipes open.
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return string(printed), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("the program sops is not on PATH; install it where Terraform runs")
	case ctx.Err() != nil:
		return "", fmt.Errorf("sops did not finish: %w", ctx.Err())
	case hasRun:
		return "", explain(exit)
	}
	return "", err
}

// The exit codes of sops.
const (
	generalError    = 1
	unreadableInput = 2
	damagedValue    = 25
	macMismatch     = 51
	noKey           = 128
)

// explain repeats only what sops says before it has decrypted anything. Later it may print a hash of the plain text.
func explain(exit *exec.ExitError) error {
	said := strings.TrimSpace(string(exit.Stderr))
	switch exit.ExitCode() {
	case noKey:
		return fmt.Errorf("sops has no key for it; give it one, as with SOPS_AGE_KEY or SOPS_AGE_KEY_FILE\n%s", said)
	case generalError, unreadableInput:
		return fmt.Errorf("sops cannot read it\n%s", said)
	case macMismatch:
		return errors.New("it was changed without sops, so its MAC does not match; " +
			"undo that or, if the change is yours, save it again with sops --ignore-mac")
	case damagedValue:
		return errors.New("one of its values is damaged, or was moved to another key without sops")
	}
	return fmt.Errorf("sops ended with %w; run sops --decrypt on the file to see why", exit)
}
