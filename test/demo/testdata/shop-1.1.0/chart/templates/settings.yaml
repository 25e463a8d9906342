apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  DOMAIN: {{ .Values.domain | quote }}
  SESSION_TIMEOUT: 30m
---
apiVersion: v1
kind: Secret
metadata:
  name: database
  labels: {app.kubernetes.io/version: {{ .Chart.AppVersion }}}
data:
  PASSWORD: {{ .Values.dbPassword | b64enc | quote }}
