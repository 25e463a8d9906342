# For atlantis server --repo-config. The server's image needs tf and the engine.
# Rules and guards in the server's TAPGUARD_RULES hold for every repository.
repos:
  - id: /.*/
    workflow: tapguard

workflows:
  tapguard:
    plan:
      steps:
        - run: tf init -input=false -no-color >/dev/null
        - run: tf workspace select -or-create -no-color "$WORKSPACE" >/dev/null
        - run: tf plan -input=false -no-color -out="$PLANFILE"
        # For policy checks, which then see provider_versions too.
        - run: tf show -json "$PLANFILE" >"$SHOWFILE"
    apply:
      steps:
        - run: tf apply -input=false -no-color "$PLANFILE"
