# yaml-language-server: $schema=../../internal/cli/fluxstack.schema.json

defaults:
  parameters:
    domain: ${name}.example.com
    replicas: 1
    rotation: "2027-01"
  cluster: {context: "${name}"}
  backend: {kubernetes: {secret_suffix: "platform-${name}"}}
  labels: {environment: "${name}"}
  terraform:
    dir: infra
    variables: {domain: "${domain}"}

  flux:
    url: git@gitlab.com:acme/fleet.git
    path: clusters/${name}

  manifests:
    gateway:
      namespace: gateway
      sources:
      # A published chart takes repository, chart and version.
      - chart:
          chart: charts/gateway
          values:
            domain: ${domain}
            replicas: ${replicas}
    cache:
      namespace: shop
      sources: [upstream/cache.yaml]
    shop:
      namespace: shop
      sources: [shop/, "secrets/${name}/payments.enc.yaml"]
      vars:
        host: shop.${domain}
        database: {expression: module.database.host}
      restartOnChange: true
      dependsOn: [module.database]

  secrets:
    session:
      namespaces: [shop, gateway]
      data:
        key: {generate: {length: 48, rotation: "${rotation}"}}
    mail:
      namespace: shop
      sopsFile: secrets/${name}/mail.enc.yaml
      data:
        token: {env: MAIL_TOKEN}

stacks:
  dev:
    parameters: {name: dev}
  prod:
    parameters: {name: prod, domain: example.com, replicas: 3}
    manifests:
      cache:
        images: {docker.io: mirror.example.com/hub}
        patches:
        - match: {kind: Deployment, name: cache}
          patch: {spec: {template: {spec: {containers: [{name: cache, resources: {requests: {memory: 1Gi}}}]}}}}
        - match: {kind: Deployment, name: cache}
          patch:
          - {op: add, path: /spec/template/spec/containers/0/args/-, value: --memory-limit=1024}
