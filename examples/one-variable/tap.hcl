# Give every package the same DOMAIN, and keep its other variables.

resource "uds_package" {
  append {
    path  = "/vars"
    key   = "name"
    value = { name = "DOMAIN", value = "prod.example" }
  }
}
