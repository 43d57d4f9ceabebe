version: "2"

run:
  relative-path-mode: gomod

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - funlen
    - gocognit
    - gocritic
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    funlen: {lines: 70, statements: 50}
    gocognit: {min-complexity: 30}
    nolintlint: {require-explanation: true, require-specific: true}
    forbidigo:
      forbid:
        - pattern: ^os\.(Getenv|LookupEnv|Environ)$
          msg: take host.Vars, so that each project has its own variables
        - pattern: ^http\.(Get|Post|PostForm|Head|DefaultClient|DefaultTransport)$
          msg: take a client, with its deadline and redirect rule
    depguard:
      # Imports run one way: each layer is denied all layers above it.
      rules:
        programs:
          files: ["$all", "!$test", "!${base-path}/internal/host/**", "!${base-path}/internal/testenv/**", "!${base-path}/internal/e2e/**"]
          deny:
            - pkg: os/exec
              desc: programs are started by internal/host
        simulator:
          files: ["$all", "!$test", "!${base-path}/internal/demo/**", "!${base-path}/internal/sim/**", "!${base-path}/internal/checktest/**", "!${base-path}/internal/e2e/**"]
          deny:
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/sim
              desc: only the demo, tests and benchmarks use the simulator
        test-support:
          files: ["$all", "!$test", "!${base-path}/internal/testenv/**", "!${base-path}/internal/checktest/**", "!${base-path}/internal/e2e/**"]
          deny:
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/checktest
              desc: only tests use it
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/modelsim
              desc: only tests use it
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/testenv
              desc: only tests use it
        orchestration:
          files:
            - "${base-path}/internal/pipeline/**"
            - "${base-path}/internal/doctor/**"
            - "${base-path}/internal/discover/**"
            - "${base-path}/internal/fleet/**"
            - "${base-path}/internal/schedule/**"
            - "${base-path}/internal/demo/**"
            - "${base-path}/internal/checktest/**"
            - "!$test"
          deny:
            - pkg: github.com/cloud-checkup/cloud-checkup/cmd
        outputs:
          files:
            - "${base-path}/inspect/**"
            - "${base-path}/notify/**"
            - "${base-path}/internal/report/**"
            - "${base-path}/internal/state/**"
            - "${base-path}/internal/page/**"
            - "${base-path}/internal/assistant/**"
            - "!$test"
          deny:
            - pkg: github.com/cloud-checkup/cloud-checkup/cmd
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/pipeline
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/doctor
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/discover
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/fleet
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/schedule
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/demo
        checks:
          files:
            - "${base-path}/probes/*/**"
            - "!$test"
          deny:
            - pkg: github.com/cloud-checkup/cloud-checkup/cmd
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/pipeline
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/doctor
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/discover
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/fleet
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/schedule
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/demo
            - pkg: github.com/cloud-checkup/cloud-checkup/inspect
            - pkg: github.com/cloud-checkup/cloud-checkup/notify
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/report
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/state
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/page
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/assistant
        readers:
          files:
            - "${base-path}/platforms/**"
            - "${base-path}/modules/**"
            - "${base-path}/internal/workload/**"
            - "${base-path}/internal/telemetry/**"
            - "${base-path}/internal/gcp/**"
            - "${base-path}/internal/kube/**"
            - "${base-path}/internal/web/**"
            - "${base-path}/internal/tool/**"
            - "!$test"
          deny:
            - pkg: github.com/cloud-checkup/cloud-checkup/cmd
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/pipeline
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/doctor
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/discover
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/fleet
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/schedule
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/demo
            - pkg: github.com/cloud-checkup/cloud-checkup/inspect
            - pkg: github.com/cloud-checkup/cloud-checkup/notify
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/report
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/state
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/page
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/assistant
            - pkg: github.com/cloud-checkup/cloud-checkup/probes/
        probes:
          files:
            - "${base-path}/probes/*.go"
            - "!$test"
          deny:
            - pkg: github.com/cloud-checkup/cloud-checkup/cmd
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/pipeline
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/doctor
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/discover
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/fleet
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/schedule
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/demo
            - pkg: github.com/cloud-checkup/cloud-checkup/inspect
            - pkg: github.com/cloud-checkup/cloud-checkup/notify
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/report
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/state
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/page
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/assistant
            - pkg: github.com/cloud-checkup/cloud-checkup/probes/
            - pkg: github.com/cloud-checkup/cloud-checkup/platforms
            - pkg: github.com/cloud-checkup/cloud-checkup/modules
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/workload
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/telemetry
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/gcp
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/kube
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/web
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/tool
        identity:
          files:
            - "${base-path}/identity/**"
            - "!$test"
          deny:
            - pkg: github.com/cloud-checkup/cloud-checkup/cmd
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/pipeline
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/doctor
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/discover
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/fleet
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/schedule
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/demo
            - pkg: github.com/cloud-checkup/cloud-checkup/inspect
            - pkg: github.com/cloud-checkup/cloud-checkup/notify
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/report
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/state
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/page
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/assistant
            - pkg: github.com/cloud-checkup/cloud-checkup/probes/
            - pkg: github.com/cloud-checkup/cloud-checkup/platforms
            - pkg: github.com/cloud-checkup/cloud-checkup/modules
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/workload
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/telemetry
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/gcp
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/kube
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/web
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/tool
            - pkg: github.com/cloud-checkup/cloud-checkup/probes$
        base:
          files:
            - "${base-path}/templates/**"
            - "${base-path}/internal/transport/**"
            - "${base-path}/internal/manifest/**"
            - "${base-path}/internal/host/**"
            - "${base-path}/internal/safe/**"
            - "${base-path}/internal/need/**"
            - "${base-path}/internal/phrase/**"
            - "${base-path}/internal/logfilter/**"
            - "${base-path}/internal/gitrepo/**"
            - "${base-path}/internal/yamlfile/**"
            - "${base-path}/internal/textfile/**"
            - "${base-path}/internal/envfile/**"
            - "${base-path}/internal/requirement/**"
            - "${base-path}/internal/version/**"
            # These stand in for the outside world, so they know nothing of the checks either.
            - "${base-path}/internal/sim/**"
            - "${base-path}/internal/modelsim/**"
            - "${base-path}/internal/testenv/**"
            - "!$test"
          deny:
            - pkg: github.com/cloud-checkup/cloud-checkup/cmd
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/pipeline
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/doctor
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/discover
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/fleet
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/schedule
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/demo
            - pkg: github.com/cloud-checkup/cloud-checkup/inspect
            - pkg: github.com/cloud-checkup/cloud-checkup/notify
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/report
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/state
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/page
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/assistant
            - pkg: github.com/cloud-checkup/cloud-checkup/probes/
            - pkg: github.com/cloud-checkup/cloud-checkup/platforms
            - pkg: github.com/cloud-checkup/cloud-checkup/modules
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/workload
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/telemetry
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/gcp
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/kube
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/web
            - pkg: github.com/cloud-checkup/cloud-checkup/internal/tool
            - pkg: github.com/cloud-checkup/cloud-checkup/probes$
            - pkg: github.com/cloud-checkup/cloud-checkup/identity
  exclusions:
    rules:
      - path: (_test\.go|^internal/(host|testenv|e2e)/)
        linters: [forbidigo]
      # Tables of cases are long by nature.
      - path: _test\.go
        linters: [funlen, gocognit]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
