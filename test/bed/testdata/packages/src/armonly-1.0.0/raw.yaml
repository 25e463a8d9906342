apiVersion: v1
kind: ConfigMap
metadata:
  name: armonly-raw
data:
  version: "1.0.0"
