# For atlantis server --repo-config. The server's image needs tf.
# Rules and guards in the server's TAPGUARD_RULES hold for every repository.
repos:
  - id: /.*/
    workflow: tapguard

workflows:
  tapguard:
    plan:
      steps:
        - run: |
            set -e
            # The engine that Atlantis chose: one that it downloaded, or else the image's own.
            engine=${ATLANTIS_TERRAFORM_DISTRIBUTION:-terraform}
            export TAPGUARD_ENGINE="$(command -v "$engine$ATLANTIS_TERRAFORM_VERSION" || echo "$engine")" TF_IN_AUTOMATION=true
            # The comment's arguments. Atlantis escapes each character for the shell, and joins them with commas.
            eval "set -- $(printf '%s\n' "$COMMENT_ARGS" | sed -E 's/((\\.|[^\\,])*),?/\1 /g')"
            if [ -f "env/$WORKSPACE.tfvars" ]; then set -- "$@" -var-file="env/$WORKSPACE.tfvars"; fi

            tf init -input=false -no-color >/dev/null
            tf workspace select -or-create -no-color "$WORKSPACE" >/dev/null
            tf plan -input=false -no-color -out="$PLANFILE" "$@"
            tf show -json "$PLANFILE" >"$SHOWFILE"
    policy_check:
      steps:
        # Without the default "show" step, which would rewrite $SHOWFILE with the bare engine and lose provider_versions.
        - policy_check:
            extra_args: []
    apply:
      steps:
        - run: |
            set -e
            engine=${ATLANTIS_TERRAFORM_DISTRIBUTION:-terraform}
            export TAPGUARD_ENGINE="$(command -v "$engine$ATLANTIS_TERRAFORM_VERSION" || echo "$engine")" TF_IN_AUTOMATION=true
            eval "set -- $(printf '%s\n' "$COMMENT_ARGS" | sed -E 's/((\\.|[^\\,])*),?/\1 /g')"

            tf apply -input=false -no-color "$@" "$PLANFILE"
            rm "$PLANFILE" # or Atlantis would count the plan as still to be applied
