resource "uds_package" "app" {
  source                 = "pk/podinfo-1.0.0.tar.zst"
  signature_verification = { verify = false }
}
