# Twelve month columns become one row for each month.
version: 1
source: {file: catalog_traffic.csv}
steps:
  - unpivot: {columns: ["month*"], key: month, key_pattern: 'month(\d+)', value: count}
