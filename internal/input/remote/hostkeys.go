package remote

import (
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/fluxstack/fluxstack/constructs/kit/hostkeys"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

const scanTimeout = 20 * time.Second

// HostKeys returns the pinned known_hosts text for host:port. It comes from a URL or, with none, a scan.
// The pin is the keys themselves, so it serves offline on any machine.
func (s *Store) HostKeys(address, fromURL string) (string, error) {
	text, err := Once(s, address+" "+fromURL, func() ([]byte, error) {
		keys, err := s.pinHostKeys(address, fromURL)
		return []byte(keys.KnownHosts(address)), err
	})
	return string(text), err
}

func (s *Store) pinHostKeys(address, fromURL string) (hostkeys.Keys, error) {
	name := hostkeys.Name(address)
	var pinned hostkeys.Keys
	err := s.locked(func() (err error) {
		s.used.HostKeys[name] = s.pinned.HostKeys[name]
		pinned, err = hostkeys.Select(LockName, strings.Join(s.pinned.HostKeys[name], "\n"), address)
		return err
	})
	atHand := len(pinned) > 0 && s.Mode != Update
	if err != nil || atHand && s.Mode == Offline {
		return pinned, err
	}
	current, err := s.currentHostKeys(address, fromURL, atHand)
	switch {
	case err != nil && atHand:
		s.logf("Using the pinned host keys of %s: %v\n", name, err)
		return pinned, nil
	case err != nil || current.KnownHosts(address) == pinned.KnownHosts(address):
		return current, err
	case atHand:
		return nil, fmt.Errorf("the host keys of %s changed since they were pinned in %s. Pinned:\n%s\nNow:\n%s\n"+
			"If the host's owners confirm the new ones, run `fluxstack lock`",
			name, LockName, pinned.Fingerprints(), current.Fingerprints())
	case len(current) == 0:
		return nil, nil
	}
	return current, s.locked(func() error {
		s.logf("Pinned the host keys of %s; compare them with those its owners publish:\n%s\n",
			name, current.Fingerprints())
		lines := strings.Split(strings.TrimSpace(current.KnownHosts(address)), "\n")
		s.pinned.HostKeys[name], s.used.HostKeys[name] = lines, lines
		return s.write(s.pinned)
	})
}

func (s *Store) currentHostKeys(address, fromURL string, atHand bool) (hostkeys.Keys, error) {
	if fromURL == "" {
		limit := min(scanTimeout, timeout(atHand))
		return hostkeys.Scan(address, func() (net.Conn, error) {
			connection, err := net.DialTimeout("tcp", address, limit)
			if err != nil {
				return nil, fmt.Errorf("cannot scan %s: %w", hostkeys.Name(address), err)
			}
			return connection, connection.SetDeadline(time.Now().Add(limit))
		})
	}
	content, err := s.download(fromURL, atHand)
	if err != nil {
		return nil, err
	}
	text, err := yamldoc.Text(fromURL, content)
	if err != nil {
		return nil, err
	}
	return hostkeys.Select(fromURL, text, address)
}
