apiVersion: v1
kind: ConfigMap
metadata: {name: broker}
data: {adminSecret: {{ .Values.adminSecret | quote }}}
