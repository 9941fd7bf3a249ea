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
