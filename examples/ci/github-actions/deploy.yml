# Copy to .github/workflows/. Plans each pull request and posts the guards'
# report on it. Once a reviewer of the environment "production" approves, applies
# that very plan.
name: Deploy

on: pull_request

permissions:
  contents: read

env:
  TF_IN_AUTOMATION: "1"
  TF_INPUT: "0"

jobs:
  plan:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
      - uses: opentofu/setup-opentofu@v2
      - uses: tapguard/tapguard@main # pin a commit

      - name: Connect to the cluster
        env:
          CONTENTS: ${{ secrets.PLAN_KUBECONFIG }} # may have fewer rights: see examples/roles
        run: |
          umask 077
          mkdir -p ~/.kube
          printenv CONTENTS >~/.kube/config

      - run: tf init
      - run: tf plan -out=tfplan

      - name: Post the report
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          # A refused plan leaves no file. Given none, check plans for itself.
          if [ -f tfplan ]; then set -- tfplan; fi
          tf guard check -format=markdown "$@" >report.md || [ $? -eq 3 ]
          gh pr comment "$NUMBER" --body-file report.md --edit-last --create-if-none

      # A plan holds secrets, and whoever can read the repository can download it.
      - uses: actions/upload-artifact@v7
        with:
          name: tfplan
          path: tfplan
          retention-days: 1

  apply:
    needs: plan
    runs-on: ubuntu-latest
    environment: production
    concurrency: production
    steps:
      - uses: actions/checkout@v7
      - uses: opentofu/setup-opentofu@v2
      - uses: tapguard/tapguard@main # pin a commit
      - uses: actions/download-artifact@v8
        with:
          name: tfplan

      - name: Connect to the cluster
        env:
          CONTENTS: ${{ secrets.APPLY_KUBECONFIG }}
        run: |
          umask 077
          mkdir -p ~/.kube
          printenv CONTENTS >~/.kube/config

      - run: tf init
      - run: tf apply tfplan
