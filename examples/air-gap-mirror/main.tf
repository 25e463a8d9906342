variable "release" {
  default = "1.0.0"
}

resource "uds_package" "literal" {
  source = "oci://ghcr.io/example/pk/podinfo:1.0.0"

  signature_verification = { verify = false } # the package is not signed
}

resource "uds_package" "template" {
  source = "oci://ghcr.io/example/pk/other:${var.release}"

  signature_verification = { verify = false } # the package is not signed
}

resource "uds_package" "each" {
  for_each  = { preview = "oci://ghcr.io/example/pk/podinfo:2.0.0" }
  source    = each.value
  namespace = each.key

  signature_verification = { verify = false } # the package is not signed
}
