apiVersion: v1
kind: Namespace
metadata:
  name: demo
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
  namespace: demo
spec:
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      containers:
      - name: worker
        image: busybox:1.37
        command: [sh, -c, 'echo "$QUEUE_URL"; sleep infinity']
        envFrom:
        - secretRef: {name: aws-sqs}
