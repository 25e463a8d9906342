apiVersion: v1
kind: ConfigMap
metadata:
  name: podinfo-chart
data:
  version: "3.0.0"
  greeting: {{ .Values.greeting | quote }}
