apiVersion: v1
kind: Namespace
metadata:
  name: platform
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-info
  namespace: platform
data:
  environment: ${environment}
