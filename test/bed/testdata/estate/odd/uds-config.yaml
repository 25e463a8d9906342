shared:
  domain: odd.example
variables:
  core:
    db_password: marked-secret-1
    cert: cert.pem
    replicas: 2
    pin: 86753091
    account: {user: marked-secret-2, groups: [a, b]}
    tolerations:
      - {key: dedicated, operator: Exists}
      - {key: example.com/zone, value: "1", tolerationSeconds: 30}
  other:
    greeting: '${hello} %{there}'
