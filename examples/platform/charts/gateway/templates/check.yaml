apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-check
  annotations:
    helm.sh/hook: post-install,post-upgrade
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: check
        image: registry.example.com/gateway:{{ .Chart.AppVersion }}
        args: [check]
