apiVersion: apps/v1
kind: Deployment
metadata:
  name: status-page
  namespace: platform
spec:
  replicas: ${replicas}
  selector:
    matchLabels: {app: status-page}
  template:
    metadata:
      labels: {app: status-page}
    spec:
      serviceAccountName: status-page
      priorityClassName: platform
      containers:
      - name: nginx
        image: nginxinc/nginx-unprivileged:1.27-alpine
        ports:
        - {name: http, containerPort: 8080}
        volumeMounts:
        - {name: page, mountPath: /usr/share/nginx/html}
      volumes:
      - name: page
        configMap: {name: status-page}
---
apiVersion: v1
kind: Service
metadata:
  name: status-page
  namespace: platform
spec:
  selector: {app: status-page}
  ports:
  - {port: 80, targetPort: http}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: status-page
  namespace: platform
data:
  index.html: |
    <h1>${cluster_name} is up</h1>
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: status-page
  namespace: platform
automountServiceAccountToken: false
