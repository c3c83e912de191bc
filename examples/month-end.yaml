version: 1
source: {file: month-end.xlsx}
