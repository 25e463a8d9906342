# Deploys what "uds deploy" makes of prod/uds-bundle.yaml, so that the demo needs no UDS CLI.
# The state is thrown away.
terraform {
  required_providers {
    uds = { source = "defenseunicorns/uds" }
  }
}

resource "uds_package" "podinfo" {
  source = "../prod/packages/zarf-package-podinfo-amd64-1.0.0.tar.zst"

  signature_verification = { verify = false }
}

resource "uds_package" "shop" {
  source         = "../prod/packages/zarf-package-shop-amd64-1.0.0.tar.zst"
  vars           = [{ name = "DOMAIN", value = "shop.example" }]
  sensitive_vars = [{ name = "DB_PASSWORD", value = "not-a-real-password" }]

  signature_verification = { verify = false }
}
