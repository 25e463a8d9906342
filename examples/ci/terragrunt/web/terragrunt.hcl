include "root" {
  path = find_in_parent_folders("root.hcl")
}

inputs = {
  package = "${get_terragrunt_dir()}/package.tar.zst"
}
