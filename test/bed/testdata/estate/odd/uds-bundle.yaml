# Values that are easy to get wrong on the way from UDS CLI to the provider.
kind: UDSBundle
metadata: {name: odd, version: 1.0.0, architecture: amd64}
packages:
  - name: core
    description: The platform.
    path: ../packages
    ref: 1.1.0
    timeout: 45m
    optionalComponents: [passthrough]
    exports: [{name: DB_PASSWORD}]
    overrides:
      gateway:
        gateway:
          values:
            - {path: 'annotations.example\.com/url', value: 'https://${DOMAIN}/$${DOMAIN}'}
          variables:
            - {name: CERT, path: tls.cert, type: file}
            - {name: REPLICAS, path: replicas, default: 1}
            - {name: UNSET, path: tls.ca}
      logs:
        logs:
          valuesFiles: [logs.yaml]
          values:
            - {path: text.interpolation, value: 'a ${not.set} $${b} $$${c}'}
            - {path: text.directive, value: '%{ if x }y%%{ endif }'}
            - {path: text.zeros, value: "007"}
            - {path: text.comma, value: 'a,b: "c" #d'}
            - {path: text.backslash, value: 'a\\b\c'}
            - {path: text.empty, value: ""}
            - {path: text.float, value: 1.50}
            - {path: text.script, value: "Grüße, 世界 <&> 🦄"}
            - path: text.lines
              value: |
                first ${line}
                  second

                EOT
                last
            - {path: typed.off, value: false}
            - {path: typed.quoted, value: "false"}
            - {path: typed.number, value: "42"}
            - {path: typed.negative, value: -1}
            - {path: 'indexed[1].name', value: second}
            - {path: 'indexed[0].name', value: first}
            - path: map
              value: {zeros: "007", "no": "no", ratio: 0.25, none: {}, nothing: [], for: x, "null": "null", a.b: {c.d: 1}}
            - path: env
              value:
                - {name: LEVEL, value: "3"}
                - {name: URL, value: 'db://app:${DB_PASSWORD}@${DOMAIN}'}
                - {name: API_TOKEN, value: unmarked-secret-1}
            - {path: admin.password, value: unmarked-secret-2}
          variables:
            - {name: TOLERATIONS, path: tolerations}
            - {name: ACCOUNT, path: account, sensitive: true}
            - {name: PIN, path: pin, sensitive: true}
      passthrough:
        passthrough:
          values:
            - {path: port, value: 8443}
  - name: defaults
    path: ../packages
    ref: 1.0.0
    optionalComponents: [opt]
  - name: other
    path: ../../packages
    ref: 1.0.0
    imports: [{name: DB_PASSWORD, package: core}]
    overrides:
      chart:
        other:
          values:
            - {path: dropped, value: "null"}
            - {path: login, value: 'app:${DB_PASSWORD}'}
          variables:
            - {name: DB_PASSWORD, path: imported}
