package io.gpext.cli.run;

import io.gpext.error.GpextException;
import io.gpext.option.Option;
import io.gpext.source.Tables;
import io.gpext.spark.SparkTypes;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** DataX's readers and writers for MySQL and PostgreSQL. */
record DataxDatabases(SparkSession spark, Key parameter, PrintWriter warnings) {
  private static final Pattern RANGE = Pattern.compile("(.*)\\[(\\d{1,9})-(\\d{1,9})](.*)");
  private static final Pattern PLAIN_NAME = Pattern.compile("[`\"]?[\\p{L}_][\\w\\p{L}]*[`\"]?");
  private static final int MOST_TABLES = 10_000;

  List<Frame> read() {
    List<Frame> frames = new ArrayList<>();
    for (Key connection : parameter.at("connection").someItems()) {
      Map<String, String> login = login(connection.at("jdbcUrl"));
      List<Key> queries = connection.at("querySql").items();
      if (!queries.isEmpty()
          && Stream.of(
                  connection.at("table"),
                  parameter.at("column"),
                  parameter.at("where"),
                  parameter.at("splitPk"))
              .anyMatch(key -> !String.join("", key.texts()).isBlank())) {
        warnings.println(
            "WARN: "
                + connection.at("querySql").path()
                + " wins, so table, column, where and splitPk are not used.");
      }
      queries.forEach(query -> frames.add(query.checking(() -> query(login, query.text()))));
      if (queries.isEmpty()) {
        tables(connection.at("table"))
            .forEach(
                table -> frames.add(connection.at("table").checking(() -> table(login, table))));
      }
    }
    return frames.stream().map(DataxDatabases::withAllDigits).toList();
  }

  /** PostgreSQL's plain numeric, which avg() and division give, fits no DECIMAL. Its text does. */
  private static Frame withAllDigits(Frame frame) {
    if (!frame.options().getOrDefault("url", "").startsWith("jdbc:postgresql")) {
      return frame;
    }
    StructField[] fields =
        Stream.of(frame.schema().fields())
            .map(
                field ->
                    field.dataType().equals(DecimalType.SYSTEM_DEFAULT())
                        ? DataTypes.createStructField(field.name(), DataTypes.StringType, true)
                        : field)
            .toArray(StructField[]::new);
    return new Frame(frame.options(), new StructType(fields), frame.selects());
  }

  Sink write() {
    List<Key> connections = parameter.at("connection").someItems();
    List<String> tables = tables(connections.get(0).at("table"));
    if (connections.size() > 1 || tables.size() > 1) {
      throw parameter
          .at("connection")
          .mistake(
              "names several tables, but one job is one commit to one table; make a job for each");
    }
    String table = tables.get(0);
    Map<String, String> options = with(login(connections.get(0).at("jdbcUrl")), "dbtable", table);
    StructType all =
        connections.get(0).at("table").checking(() -> Frame.open(spark, options).schema());
    List<String> names =
        parameter.at("column").someItems().stream()
            .flatMap(column -> Stream.of(column.text().split(",", -1)))
            .map(DataxDatabases::unquoted)
            .toList();
    List<String> columns =
        names.equals(List.of("*"))
            ? List.of(all.fieldNames())
            : SparkTypes.resolve(all, names, parameter.at("column").path());
    boolean isMySql = !options.getOrDefault("url", "").startsWith("jdbc:postgresql");
    for (String hook : List.of("preSql", "postSql")) {
      // MySQL's TRUNCATE would commit, and leave the table empty if the job then failed.
      String script =
          parameter.at(hook).texts().stream()
              .filter(sql -> !sql.isBlank())
              .map(sql -> sql.strip().replaceFirst(";$", "").replace("@table", table))
              .map(
                  sql ->
                      isMySql
                          ? sql.replaceFirst("(?i)^truncate\\s+(table\\s+)?", "DELETE FROM ")
                          : sql)
              .collect(Collectors.joining("\n;"));
      if (!script.isEmpty()) {
        options.put(hook, script);
      }
    }
    String mode = parameter.at("writeMode").choice("insert", "replace", "update", "insert ignore");
    List<String> key = mode.equals("insert") ? List.of() : uniqueKey(options, table, columns);
    if (!key.isEmpty()) {
      options.put("upsertKeys", Option.spell(key));
      if (mode.equals("insert ignore")) {
        options.put("upsertWhere", "1 = 0");
      }
    }
    return new Sink(
        DataTypes.createStructType(
            columns.stream().map(withLengths(options, table, all)::apply).toList()),
        false,
        options,
        SaveMode.Append);
  }

  /** So that a string that is too long is a dirty row, and not the end of the job. */
  private StructType withLengths(Map<String, String> options, String table, StructType columns) {
    return Tables.connect(
        spark,
        options,
        connection -> {
          try (PreparedStatement all = connection.prepareStatement("SELECT * FROM " + table)) {
            ResultSetMetaData described = Objects.requireNonNull(all.getMetaData());
            StructField[] fields = columns.fields().clone();
            for (int i = 0; i < fields.length; i++) {
              int length = described.getPrecision(i + 1);
              if (described.getColumnTypeName(i + 1).matches("(?i)varchar|bpchar")
                  && length > 0
                  && length < Integer.MAX_VALUE) {
                fields[i] =
                    DataTypes.createStructField(
                        fields[i].name(), DataType.fromDDL("VARCHAR(" + length + ")"), true);
              }
            }
            return new StructType(fields);
          }
        });
  }

  /** DataX goes by position, so the columns of a join may well share a name. */
  private Frame query(Map<String, String> login, String written) {
    String sql = written.replaceFirst(";\\s*$", "");
    List<String> names = Tables.connect(spark, login, connection -> labels(connection, sql));
    String numbers =
        IntStream.range(0, names.size()).mapToObj(i -> "c" + i).collect(Collectors.joining(", "));
    String renamed =
        "WITH gpext_query (" + numbers + ") AS (" + sql + "\n) SELECT * FROM gpext_query";
    return Frame.open(
        spark, with(login, "query", Set.copyOf(names).size() == names.size() ? sql : renamed));
  }

  private static List<String> labels(Connection connection, String sql) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      ResultSetMetaData columns = statement.getMetaData();
      List<String> names = new ArrayList<>();
      for (int i = 1; columns != null && i <= columns.getColumnCount(); i++) {
        names.add(columns.getColumnLabel(i).toLowerCase(Locale.ROOT));
      }
      return names;
    }
  }

  /** Plain columns leave it a table, which gpext can split by itself. */
  private Frame table(Map<String, String> login, String table) {
    List<String> columns = parameter.at("column").someItems().stream().map(Key::text).toList();
    Optional<String> where =
        parameter.at("where").filled().map(condition -> condition.replaceFirst("[;；]\\s*$", ""));
    Optional<String> key = parameter.at("splitPk").filled();
    Map<String, String> options = with(login, "dbtable", table);
    where.ifPresent(condition -> options.put("where", condition));
    key.ifPresent(name -> options.put("splitKey", name));
    Frame whole = Frame.open(spark, options);
    List<String> known =
        Stream.of(whole.schema().fieldNames()).map(name -> name.toLowerCase(Locale.ROOT)).toList();
    if (columns.equals(List.of("*"))) {
      return whole;
    } else if (columns.stream()
        .allMatch(
            name ->
                PLAIN_NAME.matcher(name).matches()
                    && known.contains(unquoted(name).toLowerCase(Locale.ROOT)))) {
      List<String> names =
          SparkTypes.resolve(
              whole.schema(), columns.stream().map(DataxDatabases::unquoted).toList(), "column");
      return new Frame(
              options,
              DataTypes.createStructType(
                  names.stream().distinct().map(whole.schema()::apply).toList()),
              List.of())
          .select(numbered(names.stream().map(SparkTypes::quote).toList()));
    }
    String from =
        " FROM " + table + where.map(condition -> " WHERE (" + condition + "\n)").orElse("");
    String written = String.join(", ", columns);
    List<String> labels =
        Tables.connect(spark, login, connection -> labels(connection, "SELECT " + written + from));
    // An entry may stand for several columns, as "id, name" and "*" do.
    String list =
        labels.size() != columns.size() || written.matches("(?is)\\s*distinct\\b.*")
            ? written
            : String.join(
                ", ",
                numbered(
                    IntStream.range(0, columns.size())
                        .mapToObj(i -> withoutAlias(columns.get(i), labels.get(i)))
                        .toList()));
    Frame listed =
        query(
            login,
            "SELECT " + list + key.map(name -> ", " + name + " AS gpext_key").orElse("") + from);
    List<String> names = List.of(listed.schema().fieldNames());
    Map<String, String> ofQuery =
        with(login, "query", Objects.requireNonNull(listed.options().get("query")));
    key.ifPresent(name -> ofQuery.put("splitKey", names.get(labels.size())));
    return new Frame(ofQuery, listed.schema(), List.of())
        .select(numbered(names.stream().limit(labels.size()).map(SparkTypes::quote).toList()));
  }

  private static String withoutAlias(String sql, String label) {
    return sql.strip()
        .replaceFirst("(?iu)\\s+(as\\s+)?[`\"']?" + Pattern.quote(label) + "[`\"']?$", "");
  }

  /** With the first of the URLs that connects. */
  private Map<String, String> login(Key urls) {
    GpextException failure = urls.mistake("is empty");
    for (Key url : urls.someItems()) {
      Map<String, String> login =
          new HashMap<>(
              Map.of(
                  "url",
                  url.someText(),
                  "user",
                  parameter.at("username").someText(),
                  "password",
                  parameter.at("password").text()));
      List<String> session = parameter.at("session").texts();
      if (!session.isEmpty()) {
        login.put("sessionInitStatement", String.join(";\n", session));
      }
      if (session.size() > 1 && !url.text().startsWith("jdbc:postgresql")) {
        login.put("allowMultiQueries", "true");
      }
      parameter
          .at("queryTimeout")
          .filled()
          .ifPresent(seconds -> login.put("queryTimeout", seconds));
      try {
        return url.checking(() -> Tables.connect(spark, login, connection -> login));
      } catch (GpextException e) {
        failure = e;
      }
    }
    throw failure;
  }

  /** Of the keys that the job writes whole, the primary one, else a unique one, else none. */
  private List<String> uniqueKey(Map<String, String> options, String table, List<String> written) {
    String[] parts = table.split("\\.", -1);
    String schema = parts.length > 1 ? unquoted(parts[0]) : null;
    String name = unquoted(parts[parts.length - 1]);
    return Tables.connect(
        spark,
        options,
        connection -> {
          String catalog = schema == null ? connection.getCatalog() : schema;
          DatabaseMetaData about = connection.getMetaData();
          List<List<String>> keys = keys(about.getPrimaryKeys(catalog, schema, name), "PK_NAME");
          keys.addAll(keys(about.getIndexInfo(catalog, schema, name, true, true), "INDEX_NAME"));
          return keys.stream().filter(written::containsAll).findFirst().orElse(List.of());
        });
  }

  private static List<List<String>> keys(ResultSet rows, String nameColumn) throws SQLException {
    Map<String, List<String>> keys = new LinkedHashMap<>();
    try (rows) {
      while (rows.next()) {
        keys.computeIfAbsent(rows.getString(nameColumn), any -> new ArrayList<>())
            .add(Objects.toString(rows.getString("COLUMN_NAME"), ""));
      }
    }
    return new ArrayList<>(keys.values());
  }

  private static List<String> tables(Key entries) {
    return entries.someItems().stream()
        .flatMap(
            entry ->
                Stream.of(entry.someText().split(",", -1))
                    .flatMap(name -> expand(entry, name.strip())))
        .toList();
  }

  private static Stream<String> expand(Key entry, String name) {
    Matcher range = RANGE.matcher(name);
    if (!range.matches()) {
      return Stream.of(name);
    }
    List<String> ends =
        Stream.of(range.group(2), range.group(3))
            .sorted(Comparator.comparing(Integer::valueOf))
            .toList();
    int first = Integer.parseInt(ends.get(0));
    int last = Integer.parseInt(ends.get(1));
    if (last - first >= MOST_TABLES) {
      throw entry.mistake("stands for over " + MOST_TABLES + " tables");
    }
    int width = ends.get(0).startsWith("0") ? ends.get(0).length() : 0;
    return IntStream.rangeClosed(first, last)
        .mapToObj(
            n ->
                range.group(1)
                    + StringUtils.leftPad(Integer.toString(n), width, '0')
                    + range.group(4));
  }

  private static List<String> numbered(List<String> expressions) {
    return IntStream.range(0, expressions.size())
        .mapToObj(i -> expressions.get(i) + " AS c" + i)
        .toList();
  }

  private static String unquoted(String name) {
    return StringUtils.strip(name, "`\" ");
  }

  private static Map<String, String> with(Map<String, String> options, String name, String value) {
    Map<String, String> more = new HashMap<>(options);
    more.put(name, value);
    return more;
  }
}
