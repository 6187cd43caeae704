package synthtest

import (
	"bytes"

	"github.com/fluxstack/fluxstack/internal/input/tffolder"
)

// folderFields shows what has joined the stack from a folder of the user's own Terraform.
func folderFields(folder *tffolder.Folder) fields {
	var blocks []string
	for _, block := range folder.InOrder() {
		blocks = append(blocks, block.Address)
	}
	listing := fields{}
	for name, file := range folder.Files {
		listing[name] = hidden
		if !file.Secret {
			// Git may check the file out with Windows line ends.
			listing[name] = digest(bytes.ReplaceAll(file.Content, []byte("\r\n"), []byte("\n")))
		}
	}
	shown := fields{}
	shown.add("blocks", blocks)
	shown.add("files", listing)
	return shown
}
