resource "uds_package" "storage" {
  source = "pk/other-1.0.0.tar.zst"

  signature_verification = { verify = false } # the package is not signed
}

resource "uds_package" "database" {
  source = "pk/podinfo-1.0.0.tar.zst"
  vars   = [{ name = "GREETING", value = "hi" }]

  signature_verification = { verify = false } # the package is not signed
}
