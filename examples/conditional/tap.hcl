# Change only the blocks that meet a condition.

tap {
  path_syntax = "selector"
}

# A package without a namespace gets one of its own.
resource "uds_package" {
  when {
    path   = "/namespace"
    exists = false
  }
  add {
    path  = "/namespace"
    value = "team-${tap.name}"
  }
}

# Nothing in a production namespace runs with DEBUG.
resource "uds_package" {
  when {
    path    = "/namespace"
    matches = "^prod-"
  }
  remove {
    path = "/vars/name=DEBUG"
  }
}
