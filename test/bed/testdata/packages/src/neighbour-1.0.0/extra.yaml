apiVersion: v1
kind: ConfigMap
metadata:
  name: neighbour-extra
data:
  version: "1.0.0"
