package reconcile

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

// releasedObjects reads the objects of a release of ours, whose manifest is one List, from the Secret that stores it.
func releasedObjects(stored api.Object) ([]kube.Map, error) {
	// Helm writes gzipped JSON in base64, and a Secret encodes that again.
	encoded := strings.NewReader(kube.Map(stored.Object).String("data", "release"))
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, base64.NewDecoder(base64.StdEncoding, encoded)))
	if err != nil {
		return nil, err
	}
	var release struct{ Manifest string }
	if err := json.NewDecoder(unzipped).Decode(&release); err != nil {
		return nil, err
	}
	var list map[string]any
	err = yaml.Unmarshal([]byte(release.Manifest), &list)
	return kube.Map(list).Maps("items"), err
}
