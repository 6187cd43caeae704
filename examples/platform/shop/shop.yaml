apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  DATABASE_HOST: ${database}
  LOG_LEVEL: info
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
      - name: shop
        image: registry.example.com/shop:2.1
        envFrom:
        - configMapRef: {name: settings}
        - {prefix: SESSION_, secretRef: {name: session}}
        - {prefix: MAIL_, secretRef: {name: mail}}
        - {prefix: PAYMENTS_, secretRef: {name: payments}}
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  selector: {app: shop}
  ports:
  - {port: 80, targetPort: 8080}
---
apiVersion: gateway.example.com/v1
kind: Route
metadata:
  name: shop
spec:
  host: ${host}
  service: shop
