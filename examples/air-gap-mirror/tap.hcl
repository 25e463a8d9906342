# Point every source at the mirror, however the source is written.
#
#   MIRROR=registry.internal:5000 tf plan

resource "uds_package" {
  module_match = ["**"]

  replace {
    path  = "/source"
    value = replace(tap.old, "oci://ghcr.io/example/", "oci://${tap.env.MIRROR}/")
  }
}
