//go:build cluster

package e2e

import (
	"archive/zip"
	"encoding/base64"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// secretValues returns a Secret's values, decoded.
func (p *project) secretValues(name string) map[string]string {
	p.Helper()
	values := map[string]string{}
	data, _ := p.get("secret " + name).Object["data"].(map[string]any)
	for key, encoded := range data {
		values[key] = string(must(base64.StdEncoding.DecodeString(encoded.(string))))
	}
	return values
}

func (p *project) expectAbsent(place, text string, secrets ...string) {
	p.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(secret))) {
			p.Errorf("%s holds the secret %.20q", place, secret)
		}
	}
}

// expectUnseen checks state, all that Terraform printed, and cdk.tf.json.
func (p *project) expectUnseen(secrets ...string) {
	p.Helper()
	p.expectAbsent("state", p.state(), secrets...)
	p.expectAbsent("Terraform's output", p.printed.String(), secrets...)
	p.expectAbsent("cdk.tf.json", string(must(os.ReadFile(filepath.Join(p.terraform.Dir, "cdk.tf.json")))), secrets...)
}

// expectNowhereOnDisk checks every file of the project and of the user's home, and inside saved plans.
func (p *project) expectNowhereOnDisk(secrets ...string) {
	p.Helper()
	plans := 0
	for _, root := range []string{p.dir, p.home} {
		p.ok(filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			p.expectAbsent(name, string(must(os.ReadFile(name))), secrets...)
			archive, notZip := zip.OpenReader(name)
			if notZip != nil {
				return nil
			}
			plans++
			for _, member := range archive.File {
				p.expectAbsent(name+":"+member.Name, string(must(io.ReadAll(must(member.Open())))), secrets...)
			}
			return archive.Close()
		}))
	}
	if plans == 0 {
		p.Error("found no saved plan to search")
	}
}
