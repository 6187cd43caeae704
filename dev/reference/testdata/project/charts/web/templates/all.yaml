apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  url: {{ .Values.url | quote }}
  replicas: {{ .Values.replicas | quote }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-login
data:
  password: {{ .Values.password | default (randAlphaNum 32) | b64enc }}
