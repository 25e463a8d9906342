kind: ZarfPackageConfig
metadata:
  name: notes
  version: 1.0.0
  description: Raw manifests with variables, one of which an action sets, and an optional component that needs no cluster
  architecture: amd64
variables:
- name: TITLE
  default: untitled
components:
- name: board
  required: true
  manifests:
  - name: board
    namespace: notes
    files: [board.yaml]
  actions:
    onDeploy:
      before:
      - cmd: echo made-by-an-action
        setVariables:
        - name: STAMP
- name: banner
  actions:
    onDeploy:
      before:
      - cmd: echo welcome
