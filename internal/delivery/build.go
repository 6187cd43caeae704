package delivery

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
)

// build is the provider's program for one platform, in the cache.
type build struct {
	platform Platform
	path     string
	// hash is what a lock file records.
	hash        string
	fingerprint string
}

// version is new for each build, so that Terraform never takes one for another that it has installed.
func (b build) version() string {
	sum := sha256.Sum256([]byte(b.hash))
	return fmt.Sprintf("0.1.%d", binary.BigEndian.Uint32(sum[:])>>1)
}

// isAt reports whether a file is this build, and can be run.
func (b build) isAt(path string) bool {
	info, err := os.Stat(path)
	if err != nil || runtime.GOOS != "windows" && info.Mode()&0o100 == 0 {
		return false
	}
	found, err := fingerprint(path)
	return err == nil && found == b.fingerprint
}

// buildIDReach is how far into a program Go puts its build ID, which is a hash of the whole.
const buildIDReach = 32 << 10

// fingerprint tells Go programs apart without reading them through.
func fingerprint(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	head, err := io.ReadAll(io.LimitReader(file, buildIDReach))
	return fmt.Sprintf("%d-%x", info.Size(), sha256.Sum256(head)), err
}

// builder finds or compiles each platform's build once.
type builder struct {
	// command is the running program, if it holds the provider.
	command string

	mutex sync.Mutex
	done  map[Platform]build
}

var builds = &builder{}

func (b *builder) get(platform Platform) (build, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if known := b.done[platform]; known.isAt(known.path) {
		return known, nil
	}
	made, err := b.make(platform)
	if err != nil {
		return build{}, fmt.Errorf("cannot get the Terraform provider for %s: %w", platform, err)
	}
	if b.done == nil {
		b.done = map[Platform]build{}
	}
	b.done[platform] = made
	return made, nil
}

func (b *builder) make(platform Platform) (build, error) {
	store, err := openCache()
	if err != nil {
		return build{}, err
	}
	if b.command == "" {
		return compile(store, platform)
	}
	if program, found := commandFor(platform, b.command); found {
		return store.addCommand(platform, program)
	}
	compiled, err := compile(store, platform)
	if err != nil {
		const advice = "To do without Go, take fluxstack from this version's release archive for %s, and save it as %s"
		return build{}, fmt.Errorf("%w\n"+advice, err, platform, siblingPath(platform, b.command))
	}
	return compiled, nil
}
