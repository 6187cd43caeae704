package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// watchMemory samples a process and its descendants until peak is called. rusage will not do: it gives the
// largest process rather than the sum, and starts from the parent's size. Without /proc the peak is 0.
func watchMemory(pid int) (peak func() int) {
	stop, result := make(chan struct{}), make(chan int)
	go func() {
		most, start := 0, time.Now()
		for {
			// Short runs need dense samples, and long ones should not pay for them.
			select {
			case <-stop:
				result <- most
				return
			case <-time.After(min(10*time.Millisecond+time.Since(start)/100, 100*time.Millisecond)):
			}
			sum, largest := treeMemory(strconv.Itoa(pid))
			most = max(most, sum, largest)
		}
	}()
	return func() int {
		close(stop)
		return <-result
	}
}

// treeMemory returns the bytes resident now, and the most that any one process has had between samples.
func treeMemory(pid string) (sum, largest int) {
	status, _ := os.ReadFile(filepath.Join("/proc", pid, "status"))
	sum, largest = statusBytes(string(status), "VmRSS"), statusBytes(string(status), "VmHWM")
	lists, _ := filepath.Glob(filepath.Join("/proc", pid, "task", "*", "children"))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			childSum, childLargest := treeMemory(child)
			sum += childSum
			largest = max(largest, childLargest)
		}
	}
	return sum, largest
}

func statusBytes(status, field string) int {
	_, rest, _ := strings.Cut(status, field+":")
	var kibibytes int
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes << 10
}
