version: "2"

run:
  build-tags: [cluster, bindings]

linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, unconvert]
  exclusions:
    # Unchecked errors from Close, Remove and printing.
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
