package delivery

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/fluxstack/fluxstack/internal/files"
)

// cache is a folder of builds and their hashes. Files enter it whole, so processes can share it without a lock.
type cache struct{ dir string }

// keptUnused is how long a file outlives its last use, once newer builds arrive.
const keptUnused = 24 * time.Hour

func openCache() (cache, error) {
	if userCache, err := os.UserCacheDir(); err == nil {
		store := cache{filepath.Join(userCache, "fluxstack", "provider")}
		if err := store.checkWritable(); err == nil {
			return store, nil
		}
	}
	// Containers often run as a user with no home.
	dir, err := filepath.Abs(filepath.Join("terraform.d", "fluxstack-cache"))
	if err != nil {
		return cache{}, err
	}
	return cache{dir}, cache{dir}.checkWritable()
}

// checkWritable writes the file that keeps the folder out of Git.
func (c cache) checkWritable() error {
	return files.Replace(filepath.Join(c.dir, ".gitignore"), []byte("*\n"), files.Public)
}

func (c cache) file(kind string, key ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, key...))
	return filepath.Join(c.dir, fmt.Sprintf("%s-%x", kind, sum[:16]))
}

// addCommand takes a copy, since an upgrade that overwrote the command would change every link to it.
func (c cache) addCommand(platform Platform, path string) (build, error) {
	info, err := os.Stat(path)
	if err != nil {
		return build{}, err
	}
	// Packagers may leave out the build ID that the fingerprint relies on.
	return c.add(platform, path, fmt.Sprint(path, info.ModTime().UnixNano()), copyProgram)
}

// add reads a program through only if it has not seen its fingerprint from that origin.
func (c cache) add(platform Platform, path, origin string, transfer func(from, to string) error) (b build, err error) {
	b.platform = platform
	b.fingerprint, err = fingerprint(path)
	if err != nil {
		return build{}, err
	}
	hashFile := c.file("hash", platform, b.fingerprint, origin)
	b.hash, err = rememberedHash(hashFile, platform, path)
	if err != nil {
		return build{}, err
	}
	b.path = c.file("build", b.hash)
	markUsed(hashFile, b.path)
	if b.isAt(b.path) {
		return b, nil
	}
	c.prune()
	return b, transfer(path, b.path)
}

func rememberedHash(hashFile string, platform Platform, path string) (string, error) {
	if known, _ := os.ReadFile(hashFile); len(known) > 0 {
		return string(known), nil
	}
	// Terraform hashes the provider's folder, which holds this one file.
	open := func(string) (io.ReadCloser, error) { return os.Open(path) }
	hash, err := dirhash.Hash1([]string{platform.program(programName)}, open)
	if err != nil {
		return "", err
	}
	return hash, files.Replace(hashFile, []byte(hash), files.Public)
}

func markUsed(paths ...string) {
	for _, path := range paths {
		_ = os.Chtimes(path, time.Time{}, time.Now())
	}
}

// prune ignores failures, which cost only space.
func (c cache) prune() {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptUnused {
			_ = os.RemoveAll(filepath.Join(c.dir, entry.Name()))
		}
	}
}
