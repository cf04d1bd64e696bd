-- Makes requests.parquet, a made-up web server's log for the README's first command. Run it in DuckDB, in this folder.
COPY (
  SELECT TIMESTAMP '2026-03-01' + INTERVAL (7 * n) SECOND AS time,
         '192.0.2.' || n * 37 % 251 AS ip,
         ['/', '/api/users', '/logo.png', '/api/orders', '/about', '/api/cart', '/search'][1 + n % 7] AS path,
         (CASE WHEN n % 997 = 1 THEN 500 + n % 4 WHEN n % 31 = 0 THEN 404 ELSE 200 END)::INTEGER AS status
  FROM range(5000) AS numbers(n)
) TO 'requests.parquet';
