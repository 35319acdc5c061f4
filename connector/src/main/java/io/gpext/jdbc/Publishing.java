package io.gpext.jdbc;

import io.gpext.error.GpextException;
import io.gpext.option.Options;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The statements that move staged rows into a table that exists.
 *
 * @param keys the columns that an upsert or a delete matches on, as SQL; empty for a plain insert
 */
record Publishing(
    Dialect dialect, Relation target, Load staged, List<String> keys, Options options) {
  void append(Link link) throws SQLException {
    String insert =
        "INSERT INTO "
            + target.from()
            + staged.columnList()
            + " SELECT "
            + String.join(", ", staged.columns())
            + " FROM "
            + staged.table()
            + " source";
    if (keys.isEmpty()) {
      link.update(insert);
      return;
    }
    if (options.has(JdbcOptions.DELETE_KEYS)) {
      String same =
          keys.stream()
              .map(key -> target.from() + "." + key + " = source." + key)
              .collect(Collectors.joining(" AND "));
      link.update(
          "DELETE FROM "
              + target.from()
              + target.whereClause(
                  List.of(
                      "EXISTS (SELECT 1 FROM " + staged.table() + " source WHERE " + same + ")")));
      return;
    }
    refuseDuplicateKeys(link);
    String match =
        keys.stream()
            .map(key -> "target." + key + " = source." + key)
            .collect(Collectors.joining(" AND "));
    List<String> values =
        staged.columns().stream().filter(column -> !keys.contains(column)).toList();
    if (!values.isEmpty()) {
      String wanted =
          options
              .find(JdbcOptions.UPSERT_WHERE)
              .map(sql -> " AND " + Relation.enclose(sql))
              .orElse("");
      link.update(
          dialect.updateMatching(target.from(), staged.table().toString(), values, match + wanted));
    }
    link.update(
        insert
            + " WHERE NOT EXISTS (SELECT 1 FROM "
            + target.from()
            + " target WHERE "
            + match
            + ")");
  }

  /** A table that is a window on part of another replaces only that part. */
  void overwrite(Link link) throws SQLException {
    refuseCascades(link);
    link.execute(
        target.where().isEmpty()
            ? dialect.emptyTable(link, target.from())
            : "DELETE FROM " + target.from() + target.whereClause(List.of()));
    append(link);
  }

  /** Rows that the overwrite deletes would take others along, and only they come back. */
  private void refuseCascades(Link link) throws SQLException {
    for (Dialect.Reference key : dialect.cascades(link, target.from())) {
      if (key.isOwn() && target.where().isEmpty()) {
        continue;
      }
      String referring =
          String.format(
              "SELECT 1 FROM %s WHERE (%s) IN (SELECT %s FROM %s%s)%s LIMIT 1",
              key.table(),
              key.columns(),
              key.referred(),
              target.from(),
              target.whereClause(List.of()),
              key.isOwn() ? " AND " + target.where() + " IS NOT TRUE" : "");
      if (link.number(referring) > 0) {
        throw new GpextException(
            "Overwriting "
                + target.from()
                + " would delete or change rows of "
                + key.table()
                + " through a foreign key. Append with upsertKeys, or delete those rows in preSql."
                + " The table is unchanged.");
      }
    }
  }

  private void refuseDuplicateKeys(Link link) throws SQLException {
    String list = String.join(", ", keys);
    String present =
        keys.stream().map(key -> key + " IS NOT NULL").collect(Collectors.joining(" AND "));
    String query =
        "SELECT "
            + list
            + " FROM "
            + staged.table()
            + " WHERE "
            + present
            + " GROUP BY "
            + list
            + " HAVING count(*) > 1"
            + (dialect.hasLimit() ? " LIMIT 1" : "");
    List<List<String>> duplicates =
        link.query(
            query,
            row -> {
              List<String> values = new ArrayList<>();
              for (int i = 1; i <= keys.size(); i++) {
                values.add(row.getString(i));
              }
              return values;
            });
    if (!duplicates.isEmpty()) {
      throw new GpextException(
          "Several rows have the upsertKeys "
              + keys
              + " = "
              + duplicates.get(0)
              + ", so none can be said to win. Drop the duplicates first. The table is unchanged.");
    }
  }
}
