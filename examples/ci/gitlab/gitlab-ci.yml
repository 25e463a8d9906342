# Copy to .gitlab-ci.yml. Set KUBECONFIG as a CI/CD variable of type File, and
# TOOLS_IMAGE to an image of yours that holds tofu, tf and jq.
variables:
  TF_IN_AUTOMATION: "1"
  TF_INPUT: "0"

default:
  image: $TOOLS_IMAGE
  before_script:
    - tf init

plan:
  stage: build
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - tf plan -out=tfplan
    # The counts for the merge request's widget.
    - |
      tf show -json tfplan | jq '[.resource_changes[]?.change.actions[]] | {
        create: map(select(. == "create")) | length,
        update: map(select(. == "update")) | length,
        delete: map(select(. == "delete")) | length
      }' >counts.json
  artifacts:
    access: none # a plan holds secrets
    expire_in: 1 day
    paths: [tfplan]
    reports:
      terraform: counts.json

apply:
  stage: deploy
  needs: [plan]
  resource_group: production
  environment: production
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: manual
  script:
    - tf apply tfplan
