terraform_binary = "tf"

terraform {
  # Before Terragrunt 1.1.1, "run --all" ignores terraform_binary and would run the bare engine.
  before_hook "only_through_tf" {
    commands = ["plan", "apply", "destroy", "refresh", "import"]
    execute = ["sh", "-c", <<-EOT
      "$TG_CTX_TF_PATH" tap version >/dev/null 2>&1 && exit
      echo "Terragrunt is about to run $TG_CTX_TF_PATH without rules or guards: set TG_TF_PATH=tf" >&2
      exit 1
    EOT
    ]
  }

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
