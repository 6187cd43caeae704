.PHONY: test test-matrix test-race tools starter-modules lint test-bindings demo bench release

# Tests spend part of their time waiting, so more run at once than there are cores.
parallel = $(shell expr $$(getconf _NPROCESSORS_ONLN) + 2)

# The timeout lets a hang print its stacks before CI gives up.
test: tools starter-modules
	@tools/test -tags cluster -parallel $(parallel) -timeout 70m ./...

test-matrix: tools starter-modules
	@FLUXSTACK_MATRIX=full tools/test -tags cluster -parallel $(parallel) -timeout 180m ./...

test-race:
	@tools/test -race -timeout 15m ./...

tools:
	@tools/install

# "init --go" runs go mod tidy, which reads modules that no build needs. Its test is offline, so fetch them now.
starter-modules:
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && go run -buildvcs=false -trimpath=false . init --go "$$dir" >/dev/null

# The linter's cache is this checkout's own: a shared one replays findings with another checkout's paths,
# where it cannot see their nolint comments.
lint:
	@tools/install programs
	go build ./...
	go vet -tags cluster,bindings ./...
	GOLANGCI_LINT_CACHE="$(CURDIR)/bin/.lint-cache" "$$(tools/install --print-dir)/bin/golangci-lint" run ./...

test-bindings: tools
	@tools/test -tags cluster,bindings -run Bindings -timeout 60m ./e2e

# Built and exec'd, since "go run" would exit on Ctrl-C before the demo has cleaned up.
demo: tools
	go build -o bin/demo ./dev/demo
	@exec bin/demo $(ARGS)

bench: tools
	go run ./dev/bench $(ARGS)

# ARGS takes platforms, such as "linux/amd64 darwin/arm64". The default is this machine's.
release:
	@tools/release $(ARGS)
