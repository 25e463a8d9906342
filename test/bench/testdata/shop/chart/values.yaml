apps: 1
tag: v1
image: example.com/shop
replicas: 2
settings:
  log: {level: info, format: json}
  server: {port: 8080, timeout: 30s}
  cache: {size: 512, ttl: 10m}
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 256Mi}
securityContext:
  runAsNonRoot: true
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
