# Deploy only packages whose signature is checked, in every module. This file
# belongs to the CI runner, outside the repositories that it builds:
#
#   TAPGUARD_RULES=runner tf plan

# Up to version 0.5, the provider lets an unsigned package pass even under verify = true.
guard {
  enforce = ["unsigned"]
}

resource "uds_package" {
  module_match = ["**"]
  required     = false

  merge {
    path  = "/signature_verification"
    value = { verify = true }
  }
}

# A signed package fails without a key. This one is for the resources that name no
# publisher: put in your own. To allow no other, take out the conditions.
resource "uds_package" {
  module_match = ["**"]
  required     = false

  when {
    path   = "/signature_verification/public_key"
    exists = false
  }
  when {
    path   = "/signature_verification/keyless"
    exists = false
  }
  set {
    path  = "/signature_verification/public_key"
    value = <<-EOT
      -----BEGIN PUBLIC KEY-----
      MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEMpFxDMHwsfYBtLQTnnNK4R/O1+TI
      d3j9OELR0xMPf73NicB8sk0O4oWD4MdVgiiDS7owoxqmij82Tg5XitxHKw==
      -----END PUBLIC KEY-----
    EOT
  }
}
