package kube

import "github.com/fluxstack/fluxstack/constructs/kit/expr"

// checkWholeMaps refuses an expression for a whole map whose keys synthesis needs. A Secret's values would be lost, and
// labels replaced by those of the set or the stack.
func (c *typeChecker) checkWholeMaps(o *Object) {
	paths := [][]string{{"metadata", "labels"}, {"metadata", "annotations"}}
	if o.GroupKind == Secret {
		paths = append(paths, []string{"data"}, []string{"stringData"})
	}
	for _, path := range paths {
		text := o.Body.String(path...)
		// A Go program may give cdktf's token for a map of labels.
		_, isFromFile := expr.Source(string(expr.Quote(text)))
		if expr.IsValue(text) && (isFromFile || len(path) == 1) {
			c.path = path
			c.fail(false, "%s takes an expression for each of its entries, but not for all of them", c.where())
		}
	}
	c.path = nil
}
