terraform_binary = "tf"

terraform {
  # Terragrunt runs each unit in a copy, so shared rules need an absolute path.
  extra_arguments "rules" {
    commands = ["plan", "apply", "destroy", "refresh", "import", "validate", "console", "graph", "test", "tap", "guard"]
    env_vars = {
      TAPGUARD_RULES = "${get_parent_terragrunt_dir()}/rules"
    }
  }
}

# Replace with your own backend.
remote_state {
  backend = "local"
  config = {
    path = "${get_terragrunt_dir()}/terraform.tfstate"
  }
  generate = {
    path      = "backend.tf"
    if_exists = "overwrite"
  }
}
