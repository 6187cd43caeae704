# A stored format: every later version must read this file to the same result. Add to it, and change nothing.
x-ci: &ci
  namespace: ci

defaults:
  cluster: {context: kind-dev}
  releases:
    cert-manager: {repository: https://charts.jetstack.io, chart: cert-manager, version: v1.18.2, namespace: cert-manager}

stacks:
  dev:
    cluster:
      kubeconfig: ~/.kube/config
    backend:
      kubernetes: {secret_suffix: dev}
    flux:
      url: git@gitlab.com:acme/fleet.git
      branch: main
      path: clusters/dev
      deployKey:
        register: gitlab
        apiURL: https://gitlab.example.com/api/v4/
        rotation: "2027-01"
        knownHosts: {file: known_hosts}
      release:
        chart: ./charts/flux2
        wait: true
        hooks: true
        values: {}
    manifests:
      addons:
        sources: [manifests/]
        namespace: apps
        engine: kubectl
        wait: true
        vars: {cluster_name: dev}
        dependsOn: [releases.cert-manager]
    secrets:
      build-env:
        <<: *ci
        description: Mounted into build pods
        data:
          token: {variable: ci_token}
          config.json: {file: secrets/config.json}
          level: {text: info}
    terraformRuns:
      queue:
        namespace: demo
        module: modules/sqs
        terraformVersion: "1.4.6"
        variables: {QUEUE_NAME: my-queue}
        credentialsSecret: mycreds
        outputsSecret: aws-sqs
        wait: true
  legacy:
    dependsOn: [dev]
    clusters:
      edge:
        host: edge.example.com
        token: {variable: edge_token}
    fluxV1: {url: "git@github.com:acme/fleet.git", interval: 90s}
    terraformOperator: {cluster: edge}
    releases:
      cert-manager: null
      cache: {chart: "oci://registry.example.com/cache", version: 1.10.0, valuesFiles: [values.yaml]}
    manifests:
      overlay: {cluster: edge, sources: [overlay], engine: helm}
    secrets:
      settings: {envFile: settings.env}
