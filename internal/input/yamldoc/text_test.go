package yamldoc_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func TestTextIsReadAsAnyEditorSavesIt(t *testing.T) {
	for _, content := range []string{
		"é\n", "\ufeffé\r\n", "é\r", "\xff\xfe\xe9\x00\r\x00\n\x00", "\xfe\xff\x00\xe9\x00\n",
	} {
		text, err := yamldoc.Text("f", []byte(content))
		testkit.OK(t, err)
		testkit.Equal(t, text, "é\n")
	}
}

func TestWhatIsNotTextIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		"a\n\xe9": "f:2: is not UTF-8", "\ufeffa\n\xe9": "f:2: is not UTF-8", "a\x00b\x00": "is not UTF-8",
		"\x00GITCRYPT\x00": "git-crypt", "$ANSIBLE_VAULT;1.1": "Ansible Vault",
		"version https://git-lfs.github.com": "git lfs pull",
	} {
		_, err := yamldoc.Text("f", []byte(content))
		testkit.Refused(t, err, want)
	}
}
