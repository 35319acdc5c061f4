# bin/gpext run examples/jobs/orders.yml -h HOST -U USER -d DATABASE
# The table: CREATE TABLE orders (id bigint, customer text, placed date, total numeric(12,2))
VERSION: 1.0.0.1
GPLOAD:
  INPUT:
    - SOURCE:
        FILE: examples/data/orders.csv
    - COLUMNS:
        - id:
        - customer:
        - placed:
        - total:
        - note: text
    - FORMAT: csv
    - HEADER: true
    - ERROR_LIMIT: 10
    - LOG_ERRORS: true
  OUTPUT:
    - TABLE: orders
    - MODE: merge
    - MATCH_COLUMNS: [id]
    - UPDATE_COLUMNS: [total]
    - MAPPING:
        id: id
        customer: upper(customer)
        placed: placed
        total: total
