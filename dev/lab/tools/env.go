package tools

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
)

// Env is a whole environment for terraform, tofu, cdktf or helm. It is built
// from nothing, so that no test can reach the developer's clusters or tokens.
func Env(home string) []string {
	dir := Dir()
	silenceGoTelemetry(home)
	env := []string{
		"PATH=" + filepath.Join(dir, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + home,
		"TMPDIR=" + os.TempDir(),
		"FLUXSTACK_TOOLS=" + dir,
		"TF_CLI_CONFIG_FILE=" + filepath.Join(dir, "terraformrc"),
		"TF_IN_AUTOMATION=1",
		"CHECKPOINT_DISABLE=1",
		"DISABLE_VERSION_CHECK=true",
		"NO_COLOR=1",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_TERMINAL_PROMPT=0",
		// Cloud SDKs would otherwise ask a metadata service for credentials.
		"AWS_EC2_METADATA_DISABLED=true",
		// Otherwise jsii unpacks cdktf again in every new home.
		"JSII_RUNTIME_PACKAGE_CACHE_ROOT=" + filepath.Join(dir, "jsii"),
	}
	return slices.Clip(append(env, goEnv()...))
}

// goEnv keeps Go's caches and build settings, which by default follow HOME.
var goEnv = sync.OnceValue(func() []string {
	out, err := exec.Command("go", "env", "-json",
		"GOCACHE", "GOMODCACHE", "GOPATH", "GOFLAGS", "GOPROXY", "GOSUMDB", "GOTOOLCHAIN", "CGO_ENABLED").Output()
	var values map[string]string
	if err != nil || json.Unmarshal(out, &values) != nil {
		return nil
	}
	var env []string
	for name, value := range values {
		env = append(env, name+"="+value)
	}
	slices.Sort(env)
	return env
})

// silenceGoTelemetry stops the go command from leaving behind a process that
// writes to home while a test is removing it. There is no variable for this.
func silenceGoTelemetry(home string) {
	dir := filepath.Join(home, ".config", "go", "telemetry")
	if filepath.IsAbs(home) && os.MkdirAll(dir, 0o700) == nil {
		_ = os.WriteFile(filepath.Join(dir, "mode"), []byte("off"), 0o600)
	}
}
