WITH
  t1 AS (SELECT position_key AS c2, CAST(database1.c0 AS STRING) AS c5, transform(array(double(string(float(CAST(database1.c1 AS STRING))))), v3 -> CASE WHEN v3 = 0 OR abs(v3) >= 1e-4 AND abs(v3) < 1e16 THEN trim(TRAILING '.' FROM trim(TRAILING '0' FROM CAST(CAST(v3 AS DECIMAL(38,21)) AS STRING))) ELSE replace(regexp_replace(regexp_replace(lower(CAST(v3 AS STRING)), r'(?:\.0)?e(\d)', 'e+$1'), r'(?:\.0)?e-(?:(\d\d+)|(?=\d$))', if(abs(v3) >= 1e-9, 'e-0', 'e-$1')), 'infinity', 'inf') END)[0] AS c7 FROM database1),
  t4 AS (SELECT *, CAST(c5 AS STRING) AS c6, CAST(c7 AS STRING) AS c8 FROM t1)
SELECT c6, c8 FROM t4 ORDER BY c2 ASC NULLS LAST
