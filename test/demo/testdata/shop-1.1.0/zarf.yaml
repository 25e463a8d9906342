kind: ZarfPackageConfig
metadata:
  name: shop
  version: 1.1.0
variables:
  - name: DOMAIN
    default: uds.dev
  - name: DB_PASSWORD
    sensitive: true
components:
  - name: shop
    required: true
    charts:
      - name: shop
        version: 1.1.0
        namespace: shop
        localPath: chart
        valuesFiles: [values.yaml]
        noWait: true # the demo's cluster runs no pods
