package delivery

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

const otherPlatform Platform = "windows_arm64"

// writeCheckout makes the working directory a checkout whose provider prints a word, and so is quick to build.
func writeCheckout(t *testing.T, word string) {
	testkit.Write(t, "go.mod", "module "+modulePath+"\n\ngo 1.26\n")
	testkit.Write(t, filepath.Join("internal/provider", programName, "main.go"),
		"package main\n\nfunc main() { print(\""+word+"\") }\n")
}

func run(t *testing.T, env []string, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Env = append(os.Environ(), env...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
	return string(output)
}

func onOtherPlatform() Stack {
	stack := requiring()
	stack.Platforms = []Platform{otherPlatform}
	return stack
}

func TestAProgramLinksTheProviderAgainOnlyWhenItsSourceChanges(t *testing.T) {
	newMachine(t)
	log := filepath.Join(t.TempDir(), "log")
	spy := filepath.Join(t.TempDir(), "spy")
	script := "#!/bin/sh\n[ \"$2\" = -V=full ] || basename \"$1\" >>" + log + "\nexec \"$@\"\n"
	testkit.OK(t, os.WriteFile(spy, []byte(script), executable))
	t.Setenv("GOFLAGS", "-toolexec="+spy)
	for _, step := range []struct {
		word  string
		links int
	}{{"first", 1}, {"first", 1}, {"second", 2}} {
		writeCheckout(t, step.word)
		start(t, "")
		deliver(t, requiring())
		expectLocked(t, 1)
		testkit.Equal(t, run(t, nil, delivered(t, "dev")[0]), step.word)
		testkit.Equal(t, strings.Count(testkit.Read(t, log), "link\n"), step.links)
	}
}

func TestAnotherPlatformIsCrossBuiltAndRemovedWithItsSetting(t *testing.T) {
	newMachine(t)
	writeCheckout(t, "first")
	deliver(t, onOtherPlatform())
	expectLocked(t, 2)
	path := delivered(t, "dev")[1]
	testkit.Contains(t, filepath.ToSlash(path), "/windows_arm64/terraform-provider-fluxstack.exe")
	testkit.Contains(t, run(t, nil, "go", "version", "-m", path), "GOOS=windows", "GOARCH=arm64", "CGO_ENABLED=0")
	deliver(t, requiring())
	expectLocked(t, 1)
}

func TestAFailedBuildChangesNothing(t *testing.T) {
	newMachine(t)
	writeCheckout(t, "first")
	deliver(t, requiring())
	lock := readLock(t)
	writeCheckout(t, "second")
	testkit.Write(t, filepath.Join("internal/provider", programName, "broken_windows.go"),
		"package main\n\nimport _ \"example.com/absent\"\n")
	start(t, "")
	_, err := Prepare(onOtherPlatform())
	testkit.Refused(t, err, "provider for windows_arm64", "example.com/absent", "go mod tidy")
	testkit.Equal(t, readLock(t), lock)
	expectLocked(t, 1)
}

func TestWithoutGoTheCommandTakesAnotherPlatformFromBesideItself(t *testing.T) {
	newMachine(t)
	writeCheckout(t, "first")
	command := filepath.Join(t.TempDir(), "fluxstack")
	// Go takes a program's version from its repository's tag.
	release := func(tag string, platform Platform) string {
		writeCheckout(t, tag)
		run(t, nil, "sh", "-c",
			"git init -q && git add . && "+
				"git -c user.name=Test -c user.email=test@example.com commit -qm Release && git tag "+tag)
		path := filepath.Join(t.TempDir(), "program")
		run(t, append(platform.goEnv(), "CGO_ENABLED=0"),
			"go", "build", "-trimpath", "-buildvcs=true", "-o", path, mainPackage)
		return path
	}
	older := release("v0.1.0", otherPlatform)
	matching := release("v0.2.0", otherPlatform)
	run(t, []string{"CGO_ENABLED=0"}, "go", "build", "-trimpath", "-buildvcs=true", "-o", command, mainPackage)
	t.Setenv("PATH", "")
	start(t, command)

	sibling := filepath.Join(filepath.Dir(command), "fluxstack_windows_arm64.exe")
	expectRefused := func() {
		t.Helper()
		_, err := Prepare(onOtherPlatform())
		testkit.Refused(t, err, "no go on the PATH", "release archive for windows_arm64", sibling)
	}
	expectRefused()
	for _, wrong := range []string{older, command} {
		testkit.OK(t, copyProgram(wrong, sibling))
		expectRefused()
	}
	testkit.OK(t, copyProgram(matching, sibling))
	deliver(t, onOtherPlatform())
	expectLocked(t, 2)
}
