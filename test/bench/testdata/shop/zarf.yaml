kind: ZarfPackageConfig
metadata:
  name: shop
  version: 1.0.0
variables:
  - name: APPS
  - name: TAG
components:
  - name: shop
    required: true
    charts:
      - name: shop
        namespace: shop
        version: 1.0.0
        localPath: chart
        noWait: true
        valuesFiles: [values.yaml]
