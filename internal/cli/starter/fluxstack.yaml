# yaml-language-server: $schema=fluxstack.schema.json

# Every stack starts from these.
defaults:
  flux:
    url: git@gitlab.com:acme/fleet.git # applying needs GITLAB_TOKEN, or GITHUB_TOKEN for github.com
  manifests:
    base:
      sources: [manifests/]

stacks:
  dev:
    cluster: {context: kind-dev} # from `kubectl config get-contexts`
    flux: {path: clusters/dev}
    manifests:
      base:
        vars: {environment: dev}
  prod:
    cluster: {context: prod}
    flux: {path: clusters/prod}
    manifests:
      base:
        vars: {environment: prod}
