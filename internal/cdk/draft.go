package cdk

import (
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A draft may hold Secrets' values, so none is left in the output folder.

const draftPrefix = ".fluxstack-draft-"

// writing is held while files go into a draft or out of it, which an interruption lets finish.
var writing sync.Mutex

// removeDraftOnInterrupt ends the program when a signal would have, but cleans up first.
func (a *App) removeDraftOnInterrupt() (stop func()) {
	signals := make(chan os.Signal, 1)
	for _, ending := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(ending) {
			signal.Notify(signals, ending)
		}
	}
	go func() {
		if number, received := (<-signals).(syscall.Signal); received {
			writing.Lock()
			a.removeDraft()
			os.Exit(128 + int(number))
		}
	}()
	return sync.OnceFunc(func() {
		signal.Stop(signals)
		close(signals)
	})
}

func (a *App) removeDraft() {
	_ = os.RemoveAll(a.Draft)
	if filepath.Dir(a.Draft) == filepath.Clean(a.Outdir()) {
		_ = os.Remove(a.Outdir()) // only if nothing was ever published
	}
}

// removeOldDrafts clears up after syntheses that were killed. A newer draft may be that of one still running.
func removeOldDrafts(outdir string) {
	entries, _ := os.ReadDir(outdir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), draftPrefix) && time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(filepath.Join(outdir, entry.Name()))
		}
	}
}
