# Flux with several sources, from a private registry; and Flux v1.
stacks:
  full:
    cluster: {context: prod}
    flux:
      url: git@github.com:acme/fleet.git
      ageKey: {variable: age_key}
      registry: registry.example.com/fluxcd
      imagePullSecret: pull
      tolerations:
      - {key: platform, operator: Exists}
      repositories:
        apps:
          url: https://gitlab.com/acme/team/apps
          credentials: {password: {variable: apps_token}}
        podinfo:
          url: oci://ghcr.io/stefanprodan/manifests/podinfo
          semver: 6.x
      kustomizations:
        infrastructure: {path: infrastructure, waitForHealth: true}
        apps: {repository: apps, dependsOn: [infrastructure], substitute: {region: eu-west-1}}
        podinfo: {repository: podinfo, targetNamespace: default}
    secrets:
      pull:
        namespace: flux-system
        registries:
          registry.example.com: {username: flux, password: {variable: registry_password}}
  v1:
    cluster: {context: legacy}
    fluxV1:
      url: git@gitlab.com:acme/fleet.git
      garbageCollection: true
