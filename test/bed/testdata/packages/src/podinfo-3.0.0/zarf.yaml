kind: ZarfPackageConfig
metadata:
  name: podinfo
  version: 3.0.0
  description: The version that no longer has the component extra
  architecture: amd64
variables:
  - name: GREETING
    default: hello
components:
  - name: chart
    required: true
    charts:
      - name: podinfo
        version: 3.0.0
        namespace: podinfo
        localPath: chart
        valuesFiles: [values.yaml]
  - name: raw
    required: true
    manifests:
      - name: raw
        namespace: podinfo
        files: [raw.yaml]
