package jsondata_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestMergeJoinsMapsAndReplacesTheRest(t *testing.T) {
	base := map[string]any{"m": map[string]any{"a": "1"}, "l": []any{"1"}}
	over := map[string]any{"m": map[string]any{"b": "2"}, "l": []any{}}
	testkit.Equal(t, expr.JSON(jsondata.Merge(base, over)), `{"l":[],"m":{"a":"1","b":"2"}}`)
	testkit.Equal(t, expr.JSON(base), `{"l":["1"],"m":{"a":"1"}}`)
}

func TestMergeKeepsANullForHelmOrTerraformToSee(t *testing.T) {
	testkit.Equal(t, jsondata.Merge(map[string]any{"a": "1"}, map[string]any{"a": nil}), map[string]any{"a": nil})
}
