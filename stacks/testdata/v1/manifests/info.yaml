apiVersion: v1
kind: ConfigMap
metadata:
  name: info
data:
  cluster: ${cluster_name}
  greeting: "héllo, world"
  run.sh: |
    set -e
    echo "$HOME"
