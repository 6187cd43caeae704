package deploykey

import (
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/hostkeys"
)

// knownHosts returns the text of a known_hosts file that covers host:port and nothing else.
func knownHosts(b *kit.Builder, source KnownHosts, address string) string {
	const field = "knownHosts"
	given := b.Problems.AtMostOne(field, map[string]bool{
		"text": source.Text != "", "file": source.File != "", "url": source.URL != "", "scan": source.Scan,
	})
	if given == 0 {
		keys := hostkeys.Builtin(address)
		if len(keys) == 0 {
			b.Problems.Field(field,
				"no host key covers %s; give a file, text or url, or scan: true", hostkeys.Name(address))
		}
		return keys.KnownHosts(address)
	}
	name, text := "knownHosts.text", source.Text
	var err error
	switch {
	case source.File != "":
		name = source.File
		text, err = b.ReadText(name)
	case source.URL != "" || source.Scan:
		name = source.URL
		text, err = b.HostKeys(address, source.URL)
	}
	var keys hostkeys.Keys
	if err == nil {
		keys, err = hostkeys.Select(name, text, address)
	}
	b.Problems.Add(field, err)
	if err == nil && len(keys) == 0 {
		b.Problems.Field(field,
			"no host key in %s covers %s; its line must start with exactly that", name, hostkeys.Name(address))
	}
	return keys.KnownHosts(address)
}
