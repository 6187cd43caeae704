//go:build cluster

package e2e

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha512"
	"encoding/base64"
	"fmt"

	"filippo.io/age"
	"filippo.io/age/armor"
)

// sopsSecret returns a Secret as sops would encrypt it for a new age key, and that key.
func sopsSecret(name, password string) (manifest, ageKey string) {
	identity, dataKey := must(age.GenerateX25519Identity()), []byte(rand.Text() + rand.Text())[:32]
	encrypt := func(value, place string) string {
		const nonceSize, tagSize = 32, 16
		nonce, text := []byte(rand.Text() + rand.Text())[:nonceSize], base64.StdEncoding.EncodeToString
		sealed := must(cipher.NewGCMWithNonceSize(must(aes.NewCipher(dataKey)), nonceSize)).Seal(nil, nonce, []byte(value),
			[]byte(place))
		return fmt.Sprintf("ENC[AES256_GCM,data:%s,iv:%s,tag:%s,type:str]", text(sealed[:len(sealed)-tagSize]), text(nonce),
			text(sealed[len(sealed)-tagSize:]))
	}
	var wrapped bytes.Buffer
	armored := armor.NewWriter(&wrapped)
	sealer := must(age.Encrypt(armored, identity.Recipient()))
	must(sealer.Write(dataKey))
	must(0, sealer.Close())
	must(0, armored.Close())
	const modified = "2027-01-01T00:00:00Z"
	return fmt.Sprintf(`apiVersion: v1
kind: Secret
metadata: {name: %s, namespace: default}
stringData:
  password: %s
sops:
  age: [{recipient: %s, enc: %q}]
  lastmodified: %q
  mac: %s
  encrypted_regex: ^stringData$
  version: 3.9.0
`, name, encrypt(password, "stringData:password:"), identity.Recipient(), wrapped.String(), modified,
		encrypt(fmt.Sprintf("%X", sha512.Sum512([]byte("v1Secret"+name+"default"+password))), modified)), identity.String()
}
