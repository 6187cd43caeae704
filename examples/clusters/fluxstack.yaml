# One way into a cluster for each stack, and the same content in all.
x-set: &set
  sources: [common.yaml]

defaults:
  manifests:
    common: *set
  releases:
    cert-manager: {repository: "https://charts.jetstack.io", chart: cert-manager, version: v1.18.2, namespace: cert-manager}
  secrets:
    shared: {data: {token: {variable: shared_token}}}

stacks:
  token:
    cluster: {host: "https://k8s.example.com:6443", ca: {variable: ca}, token: {variable: token}}
  certificates:
    cluster:
      host: https://k8s.example.com:6443
      certificates: {certificate: {variable: certificate}, key: {variable: key}}
  plugin:
    cluster:
      host: https://k8s.example.com:6443
      exec: {command: kubectl, args: [oidc-login, get-token], env: {LOG: quiet}}
  in-cluster:
    cluster: {inCluster: true}
  gke:
    cluster:
      gke: {name: prod, location: europe-west1, project: acme}
  gke-token:
    cluster:
      gke: {name: prod, location: europe-west1, useToken: true}
  eks:
    cluster:
      eks: {name: prod, region: eu-west-1}
  eks-token:
    cluster:
      eks: {name: prod, region: eu-west-1, profile: ops, roleARN: "arn:aws:iam::111122223333:role/deployer", useToken: true}
  aks:
    cluster: {aks: {}, host: "https://prod.hcp.westeurope.azmk8s.io", ca: {variable: ca}}
  two-clusters:
    cluster: {context: east}
    clusters:
      west: {context: west}
    manifests:
      common-west: {<<: *set, cluster: west, engine: kubernetes}
