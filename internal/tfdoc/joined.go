package tfdoc

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// The copies of a user's own Terraform lie in the stack's folder, among files that Terraform and the user have put
// there. A list tells them apart.

// JoinedList is the file that holds that list.
const JoinedList = tf.FilesDir + "/joined.json"

// Join adds the files of a user's folder, by their path from the stack's.
func (d *Document) Join(files map[string]File) {
	maps.Copy(d.Files, files)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		return strings.HasPrefix(name, tf.FilesDir+"/")
	})
	d.Files[JoinedList] = File{Content: []byte(marshal(names, "  ") + "\n")}
}

// JoinedIn lists the files that Join has put in a stack's folder, outside FilesDir.
func JoinedIn(dir string) (names []string) {
	content, _ := os.ReadFile(filepath.Join(dir, JoinedList))
	_ = json.Unmarshal(content, &names) // without a list there are none
	return slices.DeleteFunc(names, func(name string) bool { return !filepath.IsLocal(name) })
}

// Clear removes from a stack's folder all the files of an earlier document.
func Clear(dir string) error {
	for _, name := range JoinedIn(dir) {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for folder := filepath.Dir(name); folder != "."; folder = filepath.Dir(folder) {
			_ = os.Remove(filepath.Join(dir, folder)) // only if it is empty
		}
	}
	return RemoveFiles(dir)
}

// Addresses returns those of the blocks in Terraform JSON, as in a reference or like output.host or provider.helm.main.
func Addresses(tree map[string]any) map[string]bool {
	found := map[string]bool{}
	named := map[string]string{"variable": "var.", "locals": "local.", "module": "module.", "output": "output."}
	for section, prefix := range named {
		for name := range at(tree, section) {
			found[prefix+name] = true
		}
	}
	for section, prefix := range map[string]string{"resource": "", "data": "data.", "ephemeral": "ephemeral."} {
		for kind, blocks := range at(tree, section) {
			for name := range at(blocks) {
				found[prefix+kind+"."+name] = true
			}
		}
	}
	for name, blocks := range at(tree, "provider") {
		for _, block := range blockList(blocks) {
			alias, _ := at(block)["alias"].(string)
			found[strings.TrimSuffix("provider."+name+"."+alias, ".")] = true
		}
	}
	return found
}
