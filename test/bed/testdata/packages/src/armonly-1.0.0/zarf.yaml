kind: ZarfPackageConfig
metadata:
  name: armonly
  version: 1.0.0
  description: Published for arm64 alone
  architecture: arm64
components:
  - name: raw
    required: true
    manifests:
      - name: raw
        namespace: armonly
        files: [raw.yaml]
