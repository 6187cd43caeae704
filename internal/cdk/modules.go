package cdk

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// cdktf copies local modules into a stack, and takes their list from this entry of the App's context.
const relativeModulesKey = "cdktfRelativeModules"

var errUnlistedModule = errors.New(`cdktf copies only the local modules that cdktf.json lists; add each there, ` +
	`as in "terraformModules": [{"name": "db", "source": "./modules/db"}]`)

// moduleContext reads that list from cdktf.json, as the cdktf CLI would. Without one, cdktf fails only if it needs it.
func moduleContext(dir string) map[string]any {
	var config struct{ TerraformModules []any }
	content, _ := os.ReadFile(filepath.Join(dir, "cdktf.json"))
	_ = json.Unmarshal(content, &config)
	var local []string
	for _, module := range config.TerraformModules {
		if fields, isMap := module.(map[string]any); isMap {
			module = fields["source"]
		}
		if source, _ := module.(string); strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") {
			local = append(local, filepath.Join(dir, source))
		}
	}
	if local == nil {
		return map[string]any{}
	}
	return map[string]any{relativeModulesKey: local}
}
