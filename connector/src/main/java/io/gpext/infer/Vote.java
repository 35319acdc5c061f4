package io.gpext.infer;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.spark.sql.types.DataType;

/** A spelling that a file might follow, and the columns that have a type if it does. */
record Vote<S>(S spelling, Map<Values, DataType> types) {

  /** The spellings that suit the most columns, in the order given. */
  static <S> List<Vote<S>> winners(
      List<S> spellings, List<Values> columns, BiFunction<S, Values, Optional<DataType>> typer) {
    List<Vote<S>> votes = new ArrayList<>();
    for (S spelling : spellings) {
      Map<Values, DataType> types = new LinkedHashMap<>();
      columns.forEach(
          column -> typer.apply(spelling, column).ifPresent(type -> types.put(column, type)));
      votes.add(new Vote<>(spelling, types));
    }
    int most = votes.stream().mapToInt(vote -> vote.types.size()).max().orElse(0);
    return votes.stream().filter(vote -> vote.types.size() == most).toList();
  }
}
