locals {
  values = {
    app = {
      replicas  = 2
      resources = { limits = { cpu = "1", memory = "1Gi" } }
    }
  }
}

resource "uds_package" "written_out" {
  source   = "pk/podinfo-1.0.0.tar.zst"
  timeouts = { create = "10m", delete = "5m" }
  values = {
    app = {
      replicas = 1 # comments stay
    }
  }

  signature_verification = { verify = false } # the package is not signed
}

resource "uds_package" "shared" {
  source = "pk/other-1.0.0.tar.zst"
  values = local.values

  signature_verification = { verify = false } # the package is not signed
}
