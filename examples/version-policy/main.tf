resource "uds_package" "podinfo" {
  source = "pk/podinfo-1.0.0.tar.zst"
}
