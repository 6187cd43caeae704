package configfile_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/configfile"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func TestAnOverlayMergesMapsReplacesListsAndRemovesNulls(t *testing.T) {
	base, _ := configfile.Parse("f", "{m: {a: 1, b: 2}, l: [1]}")
	over, _ := configfile.Parse("f", "{m: {b: null, c: 3}, l: [2]}")
	data, err := yamldoc.Data("f", configfile.Overlay(base, over))
	testkit.OK(t, err)
	testkit.Equal(t, expr.JSON(data), `{"l":[2],"m":{"a":1,"c":3}}`)
}

func TestABlankSectionKeepsWhatItInherits(t *testing.T) {
	base, _ := configfile.Parse("f", "{m: {a: 1}, n: {a: 1}}")
	over, _ := configfile.Parse("f", "m:\n  # a: 2\nn: ~")
	data, err := yamldoc.Data("f", configfile.Overlay(base, over))
	testkit.OK(t, err)
	testkit.Equal(t, expr.JSON(data), `{"m":{"a":1}}`)
}

func TestLinesAreFoundThroughKeysWithDots(t *testing.T) {
	root, _ := configfile.Parse("f", "data:\n  a: 1\n  a.json:\n    file: x")
	testkit.Equal(t, []int{configfile.Line(root, "data.a.json.file"), configfile.Line(root, "data.missing")}, []int{4, 1})
}

func TestAKeyOfItsOwnBeatsAMergedOneAndEachKeepsItsLine(t *testing.T) {
	root, err := configfile.Parse("f", "a: &a\n  p: 1\n  q: 1\nb:\n  p: 2\n  <<: [*a, {q: 3, r: 3}]")
	testkit.OK(t, err)
	data, err := yamldoc.Data("f", root)
	testkit.OK(t, err)
	testkit.Contains(t, expr.JSON(data), `"b":{"p":2,"q":1,"r":3}`)
	testkit.Equal(t, []int{configfile.Line(root, "b.p"), configfile.Line(root, "b.q")}, []int{5, 3})
}
