# Every column becomes a key, with its values joined in order.
version: 1
source: {file: person.csv}
steps:
  - unpivot: {}
  - group:
      by: [key]
      aggregates:
        - {name: values, op: concat, column: value}
