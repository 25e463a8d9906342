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
}
