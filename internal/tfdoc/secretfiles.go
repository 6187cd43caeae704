package tfdoc

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// A saved plan holds the configuration, and not the files that it reads. OpenTofu reads those again as it applies, so
// they are reached through a variable that checks their digest. The digest would confirm a guess, so that variable
// has a private file of its own.

// SecretsCheckFile declares the variable. It lies beside cdk.tf.json, since a saved plan must hold it.
const SecretsCheckFile = "fluxstack.secrets.tf.json"

const (
	secretsDir      = tf.FilesDir + "/secrets"
	secretsVariable = "fluxstack_secret_files"
)

// AddSecretFile adds a private file, and returns the expression for its content.
func (d *Document) AddSecretFile(name string, content []byte) expr.Expr {
	d.Files[secretsDir+"/"+name] = File{Content: content, Secret: true}
	return expr.Expr(fmt.Sprintf(`file("${var.%s}/%s")`, secretsVariable, name))
}

// AddSecretsCheck adds SecretsCheckFile, once the document has all its other files.
func (d *Document) AddSecretsCheck() {
	var names []string
	all := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(d.Files)) {
		if name, isSecret := strings.CutPrefix(path, secretsDir+"/"); isSecret {
			names = append(names, name)
			_, _ = fmt.Fprintf(all, "%x", sha256.Sum256(d.Files[path].Content)) // it writes to memory
		}
	}
	if names == nil {
		return
	}
	// An error prints the condition's line and both sides of its comparison, unless they are sensitive.
	found := fmt.Sprintf(`sha256(join("", [for name in local.%[1]s.names : filesha256("${var.%[1]s}/${name}")]))`,
		secretsVariable)
	digests := []string{fmt.Sprintf("%x", all.Sum(nil))}
	content := marshal(map[string]any{
		"locals": map[string]any{secretsVariable: map[string]any{"names": names, "digests": digests}},
		"variable": map[string]any{secretsVariable: map[string]any{
			"description": "The folder of the Secrets' values. Do not set it.",
			"default":     secretsDir,
			"validation": map[string]any{
				"condition":     fmt.Sprintf(`${try(contains(sensitive(local.%s.digests), %s), false)}`, secretsVariable, found),
				"error_message": "A Secret's values have changed since this plan was made; synthesize and plan again.",
			},
		}},
	}, "  ")
	d.Files[SecretsCheckFile] = File{Content: []byte(content + "\n"), Secret: true}
}

// RemoveFiles clears a stack's folder of the files of an earlier document.
func RemoveFiles(dir string) error {
	return errors.Join(os.RemoveAll(filepath.Join(dir, tf.FilesDir)), os.RemoveAll(filepath.Join(dir, SecretsCheckFile)))
}

// AddSecretValues declares a local value with a Secret's values in base64, and returns its address.
// Those known now go to a file of their own, so that cdk.tf.json, and the copy of it in a saved plan, hold none.
func (d *Document) AddSecretValues(label string, o apply.Object, writeOnly bool) expr.Expr {
	secret := o.Body
	encoded := secret.StringMap("data")
	for key, text := range secret.StringMap("stringData") {
		encoded[key] = expr.Base64(text)
	}
	known := map[string]any{}
	var parts, deferred []expr.Expr
	for _, key := range slices.Sorted(maps.Keys(encoded)) {
		if value := encoded[key]; expr.Deferred(value) || expr.Deferred(key) {
			deferred = append(deferred, expr.New("(%s) = %s", expr.Quote(key), expr.Quote(value)))
		} else {
			known[key] = strings.ReplaceAll(value, "\n", "")
		}
	}
	if len(known) > 0 {
		parts = append(parts, expr.New("jsondecode(%s)", d.AddSecretFile(label+".json", []byte(expr.JSON(known)))))
	}
	if deferred != nil {
		parts = append(parts, expr.New("{%s}", expr.Join(deferred)))
	}
	values := expr.New("merge(%s)", expr.Join(parts))
	if o.MoreData != "" {
		// Unlike merge, a for expression fails on a key that comes twice.
		const pairs = "flatten([for part in [%s, %s] : [for key, value in part : {key = key, value = value}]])"
		values = expr.New("{for pair in "+pairs+" : pair.key => pair.value}", values, o.MoreData)
	}
	d.Locals[label] = expr.Value("sensitive(%s)", values)
	d.SecretLocals[label] = writeOnly
	return expr.Expr("local." + label)
}
