package delivery

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// cliConfigFiles returns the configuration files of each CLI that the user may run, by its registry.
func cliConfigFiles() map[string][]string {
	chosen := filepath.Base(cmp.Or(os.Getenv("TERRAFORM_BINARY_NAME"), "terraform"))
	mayRun := func(cli string) bool {
		_, err := exec.LookPath(cli)
		return err == nil || strings.HasPrefix(chosen, cli)
	}
	home, _ := os.UserHomeDir()
	terraformFile, tofuFile := filepath.Join(home, ".terraformrc"), filepath.Join(home, ".tofurc")
	folder := filepath.Join(home, ".terraform.d")
	if appData := os.Getenv("APPDATA"); runtime.GOOS == "windows" {
		terraformFile, tofuFile = filepath.Join(appData, "terraform.rc"), filepath.Join(appData, "tofu.rc")
		folder = filepath.Join(appData, "terraform.d")
	}
	tofuFiles, tofuFolders := []string{tofuFile, terraformFile}, []string{folder}
	if xdg := os.Getenv("XDG_CONFIG_HOME"); xdg != "" {
		tofuFiles = append(tofuFiles, filepath.Join(xdg, "opentofu", "tofurc"))
		tofuFolders = append(tofuFolders, filepath.Join(xdg, "opentofu"))
	}
	found := map[string][]string{}
	if mayRun("terraform") {
		found[terraformRegistry] = configFiles(terraformFile, folder)
	}
	if mayRun("tofu") {
		found[tofuRegistry] = configFiles(firstExisting(tofuFiles), firstExisting(tofuFolders))
	}
	return found
}

func configFiles(file, folder string) []string {
	if named := cmp.Or(os.Getenv("TF_CLI_CONFIG_FILE"), os.Getenv("TERRAFORM_CONFIG")); named != "" {
		return []string{named}
	}
	native, _ := filepath.Glob(filepath.Join(folder, "*.tfrc"))
	json, _ := filepath.Glob(filepath.Join(folder, "*.tfrc.json"))
	return slices.Concat([]string{file}, native, json)
}

// firstExisting falls back on the first path.
func firstExisting(paths []string) string {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return paths[0]
}
