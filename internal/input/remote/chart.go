package remote

// chartPin holds a version too, since a chart's dependency may ask for a range.
type chartPin struct {
	Version string `yaml:"version"`
	Digest  string `yaml:"digest"`
}

type chartKey string

// Chart returns the pinned archive of a chart, pinning it on first use. fetch takes the pinned version, if there is one,
// and returns the version that it found. A published version is not meant to change, so one in the cache is not
// fetched again.
func (s *Store) Chart(name string, fetch func(pinned string) (archive []byte, version string, err error)) ([]byte, error) {
	return Once(s, chartKey(name), func() ([]byte, error) {
		var pin chartPin
		err := s.locked(func() error {
			if s.Mode != Update {
				pin = s.pinned.Charts[name]
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if archive, atHand := s.cached(pin.Digest); atHand {
			return archive, s.pinChart(name, pin)
		}
		archive, version, err := fetch(pin.Version)
		if err != nil {
			return nil, err
		}
		found := chartPin{Version: version, Digest: digestOf(archive)}
		if pin.Digest != "" && pin.Digest != found.Digest {
			return nil, changedError(name)
		}
		if err := addToCache(archive); err != nil {
			return nil, err
		}
		return archive, s.pinChart(name, found)
	})
}

func (s *Store) pinChart(name string, pin chartPin) error {
	return s.locked(func() error {
		s.used.Charts[name] = pin
		if s.pinned.Charts[name] == pin {
			return nil
		}
		s.logf("Pinned %s\n  %s\n", name, pin.Digest)
		s.pinned.Charts[name] = pin
		return s.write(s.pinned)
	})
}
