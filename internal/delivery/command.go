package delivery

import (
	"debug/buildinfo"
	"log"
	"os"
	"path/filepath"
	"strings"
)

// ActAsProvider makes the running program the one that synthesis delivers, so that it needs no Go toolchain.
// If Terraform started the program, it serves and exits. Call it first in main.
func ActAsProvider(serve func() error) {
	// The cookie alone would not do: it is inherited by whatever another provider runs.
	if os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != "" && strings.HasPrefix(filepath.Base(os.Args[0]), programName) {
		if err := serve(); err != nil {
			log.Fatal(err)
		}
		os.Exit(0)
	}
	if path, err := os.Executable(); err == nil {
		builds.command, _ = filepath.EvalSymlinks(path)
	}
}

// commandFor finds the running command's equal for a platform: itself, or its release's program beside it.
func commandFor(platform Platform, command string) (path string, found bool) {
	if platform == Host {
		return command, true
	}
	path = siblingPath(platform, command)
	own, err := buildinfo.ReadFile(command)
	if err != nil {
		return "", false
	}
	sibling, err := buildinfo.ReadFile(path)
	if err != nil || sibling.Path != own.Path || sibling.Main.Version != own.Main.Version {
		return "", false
	}
	settings := map[string]string{}
	for _, setting := range sibling.Settings {
		settings[setting.Key] = setting.Value
	}
	return path, settings["GOOS"]+"_"+settings["GOARCH"] == string(platform)
}

// siblingPath is where tools/release puts another platform's program.
func siblingPath(platform Platform, command string) string {
	return filepath.Join(filepath.Dir(command), platform.program("fluxstack_"+string(platform)))
}
