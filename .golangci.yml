version: "2"

linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
  settings:
    staticcheck:
      # The default, less the checks that compile every dependency again, which takes minutes.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -SA4017, -SA4023, -SA5012]
    revive:
      rules:
        - name: exported
          arguments: [disable-stuttering-check, disable-checks-on-methods]
        - name: package-comments
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Converting a product keeps the compiler from fusing it with the addition, which would change the last digits.
      - path: internal/function/aggregate/inference/moments\.go
        linters: [unconvert]

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
