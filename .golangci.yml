version: "2"
run:
  timeout: 30m
  build-tags: [lab]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        node:
          files: ["**/internal/node/**", "**/cmd/boatyard-node/**"]
          deny:
            - {pkg: k8s.io/apiserver, desc: boatyard-node stays small}
            - {pkg: sigs.k8s.io/controller-runtime, desc: boatyard-node stays small}
            - {pkg: boatyard.io/boatyard/internal/apiserver, desc: boatyard-node stays small}
        pure:
          files: ["**/internal/plan/**", "**/internal/placement/**", "!$test"]
          deny:
            - {pkg: os, desc: planning does no I/O}
            - {pkg: net/http, desc: planning does no I/O}
            - {pkg: k8s.io/client-go, desc: planning does no I/O}
            - {pkg: sigs.k8s.io/controller-runtime, desc: planning does no I/O}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [revive], text: "exported const .* should have comment"}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [boatyard.io/boatyard]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
