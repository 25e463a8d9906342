resource "uds_package" "shop" {
  source    = "pk/podinfo-1.0.0.tar.zst"
  namespace = "prod-shop"
  vars      = [{ name = "DEBUG", value = "true" }, { name = "GREETING", value = "hi" }]

  signature_verification = { verify = false } # the package is not signed
}

resource "uds_package" "lab" {
  source = "pk/podinfo-1.0.0.tar.zst"
  vars   = [{ name = "DEBUG", value = "true" }]

  signature_verification = { verify = false } # the package is not signed
}
