# API pages, appended back to back, become one row for each detail line.
version: 1
params: {filename: pages.json}
source:
  file: ${filename}
  fields: {count: $.count, title: $.items..form.title, details: $.items..form.details}
steps:
  - extract:
      column: details
      fields: {kind: "$[*].kind", amount: "$[*].amount"}
