kind: UDSBundle
metadata:
  name: prod
  version: 0.1.0
  architecture: amd64
packages:
  - name: podinfo
    path: packages
    ref: 1.0.0
  - name: shop
    path: packages
    ref: 1.0.0
