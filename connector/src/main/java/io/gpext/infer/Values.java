package io.gpext.infer;

import io.gpext.value.BadValue;
import io.gpext.value.ValueParser;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** The distinct values that the sample has for one column. */
final class Values {
  /** From this many digits on, which digits they are decides what type can hold them. */
  private static final int LONG_NUMBER = 16;

  final String name;
  private final Set<String> all = new LinkedHashSet<>();
  private final Map<String, String> byShape = new LinkedHashMap<>();
  private final Set<String> nullWords = new LinkedHashSet<>();

  Values(String name) {
    this.name = name;
  }

  void add(String field, Collection<String> wordsForNull) {
    String value = field.strip();
    if (value.isEmpty()) {
      if (!field.isEmpty()) {
        nullWords.add(" ");
      }
    } else if (all.add(value)) {
      String word = wordsForNull.stream().filter(value::equalsIgnoreCase).findFirst().orElse("");
      if (word.isEmpty()) {
        byShape.putIfAbsent(shape(value), value);
      } else {
        all.remove(value);
        nullWords.add(word);
      }
    }
  }

  Set<String> all() {
    return all;
  }

  /** One of each group of values that differ only in digits that make no difference to a number. */
  Collection<String> examples() {
    return byShape.values();
  }

  boolean allFit(ValueParser.ToObject parser) {
    try {
      all.forEach(parser::parse);
      return true;
    } catch (BadValue misfit) {
      return false;
    }
  }

  Set<String> nullWords() {
    return nullWords;
  }

  private static String shape(String value) {
    char[] shape = value.toCharArray();
    int digits = 0;
    for (int i = 0; i < shape.length; i++) {
      if (shape[i] >= '0' && shape[i] <= '9' && (digits++ > 0 || shape[i] != '0')) {
        shape[i] = '9';
      }
    }
    return digits < LONG_NUMBER ? new String(shape) : value;
  }
}
