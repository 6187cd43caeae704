package engine

import "github.com/fluxstack/fluxstack/constructs/kit/apply"

// Sources returns, by key, where the provider finds those of a Secret's values that are supplied.
func (o *Object) Sources() map[string]apply.Source {
	if len(o.Supplied) == 0 {
		return nil
	}
	sources := map[string]apply.Source{}
	// As on the server, stringData has the last word.
	for _, field := range []string{"data", "stringData"} {
		for key, text := range o.Body.StringMap(field) {
			delete(sources, key)
			if source, isSupplied := o.Supplied[text]; isSupplied {
				sources[key] = source
			}
		}
	}
	return sources
}
