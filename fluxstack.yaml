# yaml-language-server: $schema=internal/cli/fluxstack.schema.json

# Every stack starts from these.
defaults:
  flux:
    url: git@gitlab.com:acme/fleet.git
  manifests:
    addons:
      sources: [manifests/]

stacks:
  dev:
    cluster: {context: kind-dev}
    flux: {path: clusters/dev}
    manifests:
      addons:
        vars: {cluster_name: dev, replicas: 1}
  prod:
    cluster: {context: prod}
    flux:
      path: clusters/prod
      semver: ">=1.0.0"
      deployKey: {rotation: "2027-01"}
    manifests:
      addons:
        vars: {cluster_name: prod, replicas: 3}
