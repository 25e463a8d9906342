resource "uds_package" "podinfo" {
  source = "pk/podinfo-1.0.0.tar.zst"

  signature_verification = { verify = false } # the package is not signed
}
