apiVersion: v1
kind: Namespace
metadata:
  name: ${name}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: ${name}
data:
  seed: ${seed}
  greeting: hello ${name}, from ${seed}
