kind: ZarfPackageConfig
metadata:
  name: signed
  version: 1.0.0
  description: Signed with the key whose public half is in examples/runner-policy
  architecture: amd64
components:
  - name: raw
    required: true
    manifests:
      - name: signed
        namespace: signed
        files: [raw.yaml]
