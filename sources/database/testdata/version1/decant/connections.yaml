version: 1
connections:
  local: mysql://me%40corp@/shop?socket=/run/mysqld/mysqld.sock
  notes: sqlite:///srv/notes.data
  shop: /srv/shop.db
  仓库: postgresql://etl@warehouse:6432/sales?sslmode=verify-full&sslrootcert=/etc/ssl/ca.pem
