apiVersion: v1
kind: ConfigMap
metadata:
  name: scanner
data:
  version: "1.0.0"
