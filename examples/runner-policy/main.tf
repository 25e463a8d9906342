resource "uds_package" "base" {
  source = "pk/signed-1.0.0.tar.zst"
}

module "app" {
  source = "./modules/app"
}
