# Set one timeout and one deep Helm value, and keep all the rest.

resource "uds_package" {
  merge {
    path  = "/timeouts"
    value = { create = "45m" }
  }
  merge {
    path  = "/values/app/resources/limits"
    value = { memory = "2Gi" }
  }
}
