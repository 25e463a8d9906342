apiVersion: v1
kind: ConfigMap
metadata:
  name: neighbour-own
data:
  version: "1.0.0"
