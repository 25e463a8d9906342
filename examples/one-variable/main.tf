locals {
  source   = "pk/podinfo-1.0.0.tar.zst"
  settings = { DOMAIN = "dev.example", GREETING = "hi" }
}

resource "uds_package" "list" {
  source    = local.source
  namespace = "list"
  vars = [
    { name = "DOMAIN", value = "dev.example" },
    { name = "GREETING", value = "hi" },
  ]

  signature_verification = { verify = false } # the package is not signed
}

resource "uds_package" "loop" {
  source    = local.source
  namespace = "loop"
  vars      = [for name, value in local.settings : { name = name, value = value }]

  signature_verification = { verify = false } # the package is not signed
}

resource "uds_package" "set" {
  source    = local.source
  namespace = "set"
  vars      = toset([{ name = "GREETING", value = "hi" }])

  signature_verification = { verify = false } # the package is not signed
}

resource "uds_package" "none" {
  source    = local.source
  namespace = "none"

  signature_verification = { verify = false } # the package is not signed
}
