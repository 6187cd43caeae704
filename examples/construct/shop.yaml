apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data:
  queue: orders
  passwordID: ${password_id}
