kind: ZarfPackageConfig
metadata:
  name: neighbour
  version: 1.0.0
  description: Lives in the namespace of chartonly, and can take over its release
  architecture: amd64
components:
  # The chart of chartonly by name, but a release of its own.
  - name: own
    required: true
    charts:
      - name: chartonly
        releaseName: neighbour
        version: 1.0.0
        namespace: chartonly
        localPath: own
  - name: extra
    manifests:
      - name: extra
        namespace: chartonly
        files: [extra.yaml]
  # Another chart by name, but the release of chartonly.
  - name: takeover
    default: true
    charts:
      - name: hardened
        releaseName: chartonly
        version: 1.0.0
        namespace: chartonly
        localPath: takeover
