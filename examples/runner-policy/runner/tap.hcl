# Verify signatures in every module. This file belongs to the CI runner, outside
# the repositories that it builds:
#
#   TAPGUARD_RULES=runner tf plan

resource "uds_package" {
  module_match = ["**"]
  required     = false

  merge {
    path  = "/signature_verification"
    value = { verify = true }
  }
}
