package delivery

import (
	"runtime"
	"strings"
)

// Platform is an operating system and an architecture, as Terraform writes them: linux_amd64.
type Platform string

const (
	// Host is this machine's platform.
	Host = Platform(runtime.GOOS + "_" + runtime.GOARCH)
	// hcpTerraform is where HCP Terraform runs plans and applies.
	hcpTerraform Platform = "linux_amd64"
)

// Platforms are those that a stack may add.
var Platforms = []Platform{
	"darwin_amd64", "darwin_arm64", "freebsd_amd64", "freebsd_arm64",
	"linux_amd64", "linux_arm64", "windows_amd64", "windows_arm64",
}

func (p Platform) goEnv() []string {
	system, architecture, _ := strings.Cut(string(p), "_")
	return []string{"GOOS=" + system, "GOARCH=" + architecture}
}

// program returns the name of a program's file.
func (p Platform) program(name string) string {
	if strings.HasPrefix(string(p), "windows_") {
		return name + ".exe"
	}
	return name
}
