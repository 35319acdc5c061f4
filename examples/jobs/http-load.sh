#!/bin/sh
# Loads a dirty file over HTTP. First:
#   bin/gpext sql -e "CREATE TABLE orders (id BIGINT, placed DATE, total DECIMAL(12,2)) USING gpext"
#   export GPEXT_LOAD_CREDENTIALS=etl:some-password
#   bin/gpext serve --load -p 8030 &
exec curl -sS -u "$GPEXT_LOAD_CREDENTIALS" -T examples/data/orders.csv \
  -H 'label: orders_march' -H 'format: csv_with_names' -H 'column_separator: ,' -H 'enclose: "' \
  -H 'columns: id, customer, placed, total, note' -H 'where: total > 10' \
  -H 'strict_mode: true' -H 'max_filter_ratio: 0.7' \
  "http://127.0.0.1:${1:-8030}/api/default/orders/_stream_load"
