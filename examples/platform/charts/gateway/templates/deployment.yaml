apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: {{ .Release.Name | quote }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name | quote }}}
    spec:
      containers:
      - name: gateway
        image: registry.example.com/gateway:{{ .Chart.AppVersion }}
        args: [--domain, {{ .Values.domain | quote }}]
        envFrom:
        - secretRef: {name: session}
