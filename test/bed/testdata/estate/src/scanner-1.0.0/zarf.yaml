kind: ZarfPackageConfig
metadata:
  name: scanner
  version: 1.0.0
  description: The component that core 1.2.0 no longer has, as a package of its own
  architecture: amd64
components:
- name: scanner
  required: true
  charts:
  - name: scanner
    version: 1.0.0
    namespace: scanner
    localPath: scanner
