terraform {
  required_providers {
    uds = { source = "defenseunicorns/uds" }
  }
}

provider "uds" {
  insecure_force_http = true # for a mirror without TLS
}
