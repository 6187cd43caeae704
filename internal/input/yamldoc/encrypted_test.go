package yamldoc_test

import (
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func inUTF16(t *testing.T, text string) string {
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	testkit.OK(t, err)
	return encoded
}

func TestWhatSOPSEncryptedIsKnownInEachFormat(t *testing.T) {
	const value = "ENC[AES256_GCM,data:YQ==,type:str]"
	for content, want := range map[string]bool{
		value:                                true,
		"sops:\n  mac: " + value:             true,
		`{"sops": {"mac": "` + value + `"}}`: true,
		"A=1\nsops_mac=" + value:             true,
		"[sops]\nmac = " + value:             true,
		inUTF16(t, "mac: "+value):            true,
		"Values look like " + value:          false,
		"mac: 00:11:22:33:44:55":             false,
	} {
		if yamldoc.IsSOPS([]byte(content)) != want {
			t.Errorf("%q: want %t", content, want)
		}
	}
}
