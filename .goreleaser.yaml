# `goreleaser release --snapshot --clean` builds everything into dist/; see docs/install.md.
version: 2
project_name: mtcause

before:
  hooks:
    - sh scripts/package-files.sh

builds:
  - main: ./cmd/mtcause
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # Go records the version and the commit itself. GoReleaser knows them only if there is a remote.
    flags: [-trimpath, -buildvcs=true]
    ldflags: ["-s -w"]

# A later build sorts higher, so that apt takes it as an upgrade.
snapshot:
  version_template: '{{ trimprefix .Tag "v" }}+{{ .Timestamp }}'

archives:
  - format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - docs/*
      - { src: build/completions/*, dst: completions, strip_parent: true }
      - { src: build/man/*, dst: man, strip_parent: true }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: '{{ envOrDefault "MAINTAINER" "unspecified" }}'
    section: devel
    priority: optional
    description: |-
      causal root-cause analysis of test runs and traces
      mtcause reads the log of a test run and says which component to fix first,
      how many violations that would remove, under what conditions, and how sure
      that is. It reads JUnit XML, CSV, Parquet and OpenTelemetry traces.
    # `run --changes` needs it.
    suggests: [git]
    contents:
      - { src: build/completions/mtcause.bash, dst: /usr/share/bash-completion/completions/mtcause }
      - { src: build/completions/_mtcause, dst: /usr/share/zsh/vendor-completions/_mtcause }
      - { src: build/completions/mtcause.fish, dst: /usr/share/fish/vendor_completions.d/mtcause.fish }
      - { src: build/man/*, dst: /usr/share/man/man1/ }
      - { src: README.md, dst: /usr/share/doc/mtcause/README.md }
      - { src: docs/*, dst: /usr/share/doc/mtcause/docs/ }
    deb:
      lintian_overrides:
        # Go links statically.
        - statically-linked-binary

# Nothing is published from here.
release:
  disable: true
changelog:
  disable: true
