# Most settings that take text, for a stack.
labels: {team: platform}
cluster: {kubeconfig: config, context: c}
clusters:
  edge:
    host: edge.example.com
    serverName: edge
    exec: {command: login, args: [now], env: {A: b}}
  eks: {eks: {name: shop, region: eu-west-1}, engine: kubectl, recordNamespace: records}
flux:
  url: https://git.example.com/acme/fleet
  branch: main
  path: clusters/dev
  credentials: {username: git, password: secret}
  substitute: {a: b}
  substituteFrom: [{configMap: settings}]
  kustomizations: {apps: {path: apps, targetNamespace: apps}}
  registry: mirror.example.com
fluxV1:
  url: git@gitlab.com:acme/fleet.git
  cluster: eks
  deployKey: {secretName: key, rotation: first, title: dev}
manifests:
  a:
    cluster: edge
    sources: [{path: a.yaml}, {inline: "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}"}]
    filter: {exclude: [{kind: ServiceAccount}]}
    vars: {value: a}
    namespace: apps
    labels: {a: b}
    annotations: {a: b}
    rules: [{match: {kind: ConfigMap}, conditions: [Ready], fields: {status.phase: Done}}]
releases:
  local: {chart: chart, name: shop, namespace: shop, values: {a: b}, secretValues: {a: c}}
  far: {repository: "https://charts.example.com", chart: far, version: 1.0.0}
secrets:
  a:
    name: login
    namespace: apps
    description: A login
    type: example.com/login
    labels: {a: b}
    data: {a: b, c: {file: a.yaml}}
    pairs: [{key: d, value: e}]
  b: {envFile: settings.env}
  c: {mapVariable: all}
terraformRuns:
  queue:
    name: queue
    namespace: demo
    module: {inline: 'variable "a" {}'}
    terraformVersion: 1.4.6
    variables: {a: b}
    credentialsSecret: login
    env: {A: b}
    serviceAccount: runner
    stateSuffix: queue
    outputsSecret: outputs
    volumeSize: 2Gi
    storageClass: fast
    tasks: [{for: [plan], script: "true"}]
