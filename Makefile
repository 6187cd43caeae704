.PHONY: test tools lint test-bindings demo bench

test: tools
	@tools/test -timeout 60m ./...

tools:
	@tools/install

lint:
	@tools/install programs
	go build ./...
	go vet -tags bindings ./...
	"$$(tools/install --print-dir)/bin/golangci-lint" run ./...

test-bindings: tools
	@tools/test -tags bindings -run Bindings -timeout 60m ./e2e

# Built and exec'd, since "go run" would exit on Ctrl-C before the demo has cleaned up.
demo: tools
	go build -o bin/demo ./internal/demo
	@exec bin/demo $(ARGS)

bench: tools
	go run ./internal/bench $(ARGS)
