version: "2"

run:
  timeout: 20m
  build-tags: [outside] # tests that read data kept outside the repository

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - dupl
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - gocritic
    - gocyclo
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        # Data flows one way: change → survey → forecast → guard → report.
        checks:
          files: ["${base-path}/guard/**", "${base-path}/internal/forecast/**", "${base-path}/internal/rollout/**", "${base-path}/internal/preview/**", "!$test"]
          deny:
            - { pkg: github.com/tapguard/tapguard/internal/survey, desc: only survey reads }
            - { pkg: github.com/tapguard/tapguard/internal/zarf, desc: only survey reads }
            - { pkg: github.com/tapguard/tapguard/internal/kube, desc: only survey reads }
            - { pkg: github.com/tapguard/tapguard/internal/report, desc: a report is made from the verdict }
            - { pkg: github.com/tapguard/tapguard/patcher, desc: patcher and guard know nothing of each other }
            - { pkg: os/exec, desc: data goes in and data comes out }
            - { pkg: net/http, desc: data goes in and data comes out }
        patcher:
          files: ["${base-path}/patcher/**", "!$test"]
          list-mode: lax
          allow: [github.com/tapguard/tapguard/patcher/internal, github.com/tapguard/tapguard/internal/unreleased]
          deny:
            - { pkg: github.com/tapguard/tapguard, desc: patcher and guard know nothing of each other or of the command line }
            - { pkg: os/exec, desc: data goes in and data comes out }
            - { pkg: net/http, desc: data goes in and data comes out }
        product:
          files: ["!${base-path}/test/**", "!$test"]
          deny:
            - { pkg: github.com/tapguard/tapguard/test, desc: test code stays out of tf }
            - { pkg: github.com/zarf-dev/zarf/src/pkg/state, desc: it links Sigstore and doubles tf's size }
            - { pkg: github.com/zarf-dev/zarf/src/pkg/packager, desc: it links thousands of packages }
    errcheck:
      # Nothing useful can follow a failed write of a message.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    exhaustive:
      default-signifies-exhaustive: true
    gocyclo:
      min-complexity: 20
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/tapguard/tapguard]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
