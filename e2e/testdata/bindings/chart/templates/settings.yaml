apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  seed: {{ .Values.seed | quote }}
