-- Loads a file with three bad rows, and shows where they went. From the project's root:
--   bin/gpext sql -f examples/dirty-orders.sql

CREATE TEMPORARY VIEW orders
  (id BIGINT, customer STRING, placed DATE, total DECIMAL(12,2), note STRING)
USING gpext
OPTIONS (locations 'examples/data/orders.csv', header 'true',
         rejectLimit '5 rows', errorLog '${spark.sql.warehouse.dir}/orders-errors');

SELECT id, customer, placed, total FROM orders;

CREATE TEMPORARY VIEW orders_errors
USING gpext
OPTIONS (format 'errors', locations '${spark.sql.warehouse.dir}/orders-errors');

SELECT linenum, errmsg, rawdata FROM orders_errors
WHERE cmdtime = (SELECT max(cmdtime) FROM orders_errors)
ORDER BY linenum;
