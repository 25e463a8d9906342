apiVersion: v1
kind: ConfigMap
metadata:
  name: chartonly-chart
data:
  version: "1.0.0"
