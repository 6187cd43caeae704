package source

import (
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestACacheForgetsWhatWasUsedLongestAgo(t *testing.T) {
	c := newCache[string, int]()
	c.add("shared", 1, cacheBytes/2)
	c.add("shared", 2, cacheBytes/2)
	c.add("once", 3, cacheBytes/2)
	value, _ := c.get("shared")
	testkit.Equal(t, value, 2)
	c.add("new", 4, 1)
	testkit.Equal(t, c.entries.Keys(), []string{"shared", "new"})
	c.add("huge", 5, cacheBytes+1)
	testkit.Equal(t, c.entries.Keys(), []string{"huge"})
}

func TestEmptyFilesFillACacheToo(t *testing.T) {
	c := newCache[int, bool]()
	for i := range cacheBytes/entryBytes + 1 {
		c.add(i, true, 0)
	}
	testkit.Equal(t, c.entries.Len(), cacheBytes/entryBytes)
}
