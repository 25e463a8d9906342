apiVersion: v1
kind: ConfigMap
metadata:
  name: podinfo-raw
data:
  version: "3.0.0"
