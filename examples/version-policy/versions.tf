terraform {
  required_providers {
    uds = { source = "defenseunicorns/uds" }
  }
}
