resource "uds_package" "app" {
  source                 = "pk/signed-1.0.0.tar.zst"
  namespace              = "app"
  signature_verification = { verify = false }
}
