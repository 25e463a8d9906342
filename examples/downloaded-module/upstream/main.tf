resource "uds_package" "storage" {
  source = "pk/other-1.0.0.tar.zst"
}

resource "uds_package" "database" {
  source = "pk/podinfo-1.0.0.tar.zst"
  vars   = [{ name = "GREETING", value = "hi" }]
}
