package io.gpext.cli;

import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;

/** Cuts SQL text into statements with Spark's own lexer, which knows its strings and comments. */
final class Script {
  /** A statement without its semicolon, and the line on which it starts. */
  record Statement(String text, int line) {}

  private Script() {}

  static List<Statement> split(String sql) {
    SqlBaseLexer lexer = new SqlBaseLexer(CharStreams.fromString(sql));
    List<Statement> statements = new ArrayList<>();
    List<Token> tokens = new ArrayList<>();
    for (Token token : lexer.getAllTokens()) {
      if (token.getText().equals(";")) {
        finish(tokens, statements);
      } else if (token.getChannel() == Token.DEFAULT_CHANNEL) {
        tokens.add(token);
      }
    }
    finish(tokens, statements);
    return statements;
  }

  private static void finish(List<Token> tokens, List<Statement> statements) {
    if (!tokens.isEmpty()) {
      Token first = tokens.get(0);
      Interval span =
          Interval.of(first.getStartIndex(), tokens.get(tokens.size() - 1).getStopIndex());
      statements.add(new Statement(first.getInputStream().getText(span), first.getLine()));
      tokens.clear();
    }
  }
}
