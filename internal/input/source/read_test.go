package source_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/source"
)

func TestAChangedFileIsParsedAgain(t *testing.T) {
	for _, name := range []string{"old", "new"} {
		documents, err := source.Parse("a.yaml", []byte(configMap(name)))
		testkit.OK(t, err)
		testkit.Contains(t, expr.JSON(documents[0].Data), name)
	}
}

func TestTheSameContentIsParsedOnce(t *testing.T) {
	first, err := source.Parse("a.yaml", []byte(configMap("a")))
	testkit.OK(t, err)
	second, err := source.Parse("a.yaml", []byte(configMap("a")))
	testkit.OK(t, err)
	testkit.Equal(t, &first[0] == &second[0], true)
}
