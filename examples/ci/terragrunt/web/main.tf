terraform {
  required_providers {
    uds = { source = "defenseunicorns/uds" }
  }
}

variable "package" {
  type = string
}

resource "uds_package" "web" {
  source = var.package

  # If the package is signed, add its public_key or keyless identity. If not, set verify = false.
  signature_verification = { verify = true }
}
