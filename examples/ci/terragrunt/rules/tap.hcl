resource "uds_package" {
  append {
    path  = "/vars"
    key   = "name"
    value = { name = "GREETING", value = "hello from every unit" }
  }
}
