# Monthly totals.
version: 1
timezone: Asia/Shanghai
params: {least: 1}
source: {file: in.csv, nulls: [NA], delimiter: ;, decimal: ',', types: {price: decimal}}
steps:
  - clean: {columns: [shop]} # the tills pad it
  - cast: {columns: [day], to: date, format: '%d/%m/%Y'}
  - fill: {columns: [price], direction: down}
  - extract: {column: meta, fields: {n: $.n}}
  - filter: {where: 'price > ${least}'}
    note: Small sales are left out
  - limit: {rows: 1}
    disabled: true
  - split: {column: tags, separator: '|', rows: true}
  - join: {with: {file: shops.csv, delimiter: ',', steps: [{distinct: {columns: [shop]}}]}, keys: [shop]}
  - derive: {name: amount, formula: price * n}
  - running: {name: so_far, op: total, column: amount, by: [region]}
  - group: {by: [region], window: {column: day, size: month}, aggregates: [{name: total, op: sum, column: amount}, {name: ids, op: concat, column: 订单}]}
  - sort: {by: [{column: total, descending: true}]}
  - drop: {columns: [window_end]}
  - rename: {columns: {window_start: month}}
output: {file: out.csv}
