version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nolintlint, revive, unconvert, wastedassign]
  settings:
    errcheck:
      # A scratch folder that stays behind loses no data.
      exclude-functions: [os.RemoveAll]
    gocritic:
      disabled-checks:
        - ifElseChain # a chain whose links declare variables is no switch
        - dupSubExpr # it fires on what cgo generates
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: error-strings
        - name: receiver-naming
        - name: unreachable-code
        - name: unused-parameter
        - name: var-naming
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
