# Harden a module that someone else publishes, without a fork. When a release
# renames the resource, required stops the run.

resource "uds_package" {
  module_match = ["platform"]
  name_match   = ["database"]
  required     = true

  append {
    path  = "/depends_on"
    value = uds_package.storage
  }
  append {
    path  = "/lifecycle/0/ignore_changes"
    value = vars
  }
  merge {
    path = "/lifecycle/0"
    value {
      prevent_destroy = true
    }
  }
}
