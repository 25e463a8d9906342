kind: ZarfPackageConfig
metadata:
  name: hook
  version: 1.0.0
  description: Needs no cluster, and runs hook.sh from the working directory
  architecture: amd64
components:
  - name: hook
    required: true
    actions:
      onDeploy:
        before:
          - cmd: sh hook.sh
