version: 1
tables:
  ledger: {file: ledger.csv}
source: {file: bank.csv}
