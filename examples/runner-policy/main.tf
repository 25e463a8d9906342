resource "uds_package" "base" {
  source = "pk/signed-1.0.0.tar.zst"

  signature_verification = { verify = true } # the runner's rules add the key
}

module "app" {
  source = "./modules/app"
}
