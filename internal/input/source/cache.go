package source

import (
	"math"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// cacheBytes is how much text a cache may stand for. It is counted in bytes, since one file may outweigh ten thousand.
const cacheBytes = yamldoc.MaxFileBytes

// entryBytes is the least that an entry counts for, so that their number is bounded too.
const entryBytes = 1 << 10

// cache lets stacks share work, and forgets what was used longest ago. Its user must hold a lock.
type cache[K comparable, V any] struct {
	entries *simplelru.LRU[K, sized[V]]
	bytes   int
}

type sized[V any] struct {
	value V
	bytes int
}

func newCache[K comparable, V any]() *cache[K, V] {
	c := &cache[K, V]{}
	// This fails only for a size below one.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ K, gone sized[V]) { c.bytes -= gone.bytes })
	return c
}

func (c *cache[K, V]) get(key K) (V, bool) {
	entry, found := c.entries.Get(key)
	return entry.value, found
}

// add keeps the newest value, whatever its size.
func (c *cache[K, V]) add(key K, value V, bytes int) {
	entry := sized[V]{value, max(bytes, entryBytes)}
	c.entries.Remove(key)
	c.entries.Add(key, entry)
	c.bytes += entry.bytes
	for c.bytes > cacheBytes && c.entries.Len() > 1 {
		c.entries.RemoveOldest()
	}
}
