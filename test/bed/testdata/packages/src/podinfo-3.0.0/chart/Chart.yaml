apiVersion: v2
name: podinfo
version: 3.0.0
