apiVersion: v1
kind: ConfigMap
metadata:
  name: board
data:
  version: "1.0.0"
  title: "###ZARF_VAR_TITLE###"
  stamp: "###ZARF_VAR_STAMP###"
  footer: "###ZARF_VAR_FOOTER###"
