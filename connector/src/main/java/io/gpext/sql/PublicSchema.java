package io.gpext.sql;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.SparkSession;

/** Takes {@code public.} off the names of tables, so that they mean the current database's. */
final class PublicSchema {
  static final String NAME = "public";

  private static final Set<String> BEFORE_A_TABLE =
      Set.of(
          "FROM",
          "JOIN",
          "INTO",
          "OVERWRITE",
          "TABLE",
          "VIEW",
          "EXISTS",
          "UPDATE",
          "USING",
          "LIKE",
          "DESC",
          "DESCRIBE",
          "EXTENDED",
          "FORMATTED",
          "TBLPROPERTIES",
          "PARTITIONS",
          "TRUNCATE",
          "REFRESH",
          "TO");
  private static final Set<String> CLAUSES =
      Set.of("SELECT", "FROM", "WHERE", "BY", "HAVING", "WINDOW", "SET", "VALUES", "LATERAL");

  private PublicSchema() {}

  /** A column of a struct or an alias that is named public stays. Positions stay too. */
  static String strip(String sql, BooleanSupplier isDatabase) {
    List<Token> tokens = Words.ifHolding(NAME, sql);
    List<String> words = tokens.stream().map(Words::wordOf).toList();
    List<Token> qualifiers = new ArrayList<>();
    Deque<String> clauses = new ArrayDeque<>(List.of(""));
    for (int i = 1; i < words.size() - 2; i++) {
      String before = words.get(i - 1);
      if (before.equals("(")) {
        clauses.push("");
      } else if (before.equals(")") && clauses.size() > 1) {
        clauses.pop();
      } else if (CLAUSES.contains(before)) {
        clauses.pop();
        clauses.push(before);
      }
      boolean namesTable =
          BEFORE_A_TABLE.contains(before)
              || (i > 1 && (words.get(i - 2) + " " + before).matches("COLUMNS IN|ON COLUMN"))
              || (before.equals(",") && "FROM".equals(clauses.peek()));
      boolean namesItsColumn =
          !before.equals(".")
              && i + 3 < words.size()
              && words.get(i + 3).equals(".")
              && isTable(words, words.get(i + 2));
      if (words.get(i).matches("`?PUBLIC`?")
          && words.get(i + 1).equals(".")
          && (namesTable || namesItsColumn)) {
        qualifiers.addAll(tokens.subList(i, i + 2));
      }
    }
    if (qualifiers.isEmpty() || isDatabase.getAsBoolean()) {
      return sql;
    }
    int[] characters = sql.codePoints().toArray();
    qualifiers.forEach(
        token -> Arrays.fill(characters, token.getStartIndex(), token.getStopIndex() + 1, ' '));
    return new String(characters, 0, characters.length);
  }

  /** The parts of a table's name. */
  static List<String> strip(SparkSession session, List<String> name) {
    return name.size() == 2
            && name.get(0).equalsIgnoreCase(NAME)
            && !session.catalog().databaseExists(NAME)
        ? name.subList(1, 2)
        : name;
  }

  private static boolean isTable(List<String> words, String name) {
    return Stream.of("FROM", "JOIN", ",", "UPDATE")
        .anyMatch(
            before -> Collections.indexOfSubList(words, List.of(before, "PUBLIC", ".", name)) >= 0);
  }
}
