apiVersion: v1
kind: ConfigMap
metadata:
  name: signed
data:
  version: "1.0.0"
