WITH
  t1 AS (SELECT monotonically_increasing_id() AS c2, CAST(database1.c0 AS STRING) AS c4 FROM database1),
  t3 AS (SELECT *, CAST(c4 AS STRING) AS c5 FROM t1)
SELECT c5 FROM t3 ORDER BY c2 ASC NULLS LAST
