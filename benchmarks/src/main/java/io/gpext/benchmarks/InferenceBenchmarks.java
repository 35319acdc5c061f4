package io.gpext.benchmarks;

import io.gpext.benchmarks.Benchmark.Named;
import io.gpext.benchmarks.Benchmark.Stage;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Opens a file that comes with no schema. */
final class InferenceBenchmarks {
  private static final Shape SHAPE = Shape.lineitem(Shape.ENGLISH);

  private InferenceBenchmarks() {}

  static List<Benchmark> all() {
    return List.of(
        new Named("infer-and-read", InferenceBenchmarks::read),
        new Named("infer-alone", InferenceBenchmarks::open));
  }

  private static Race read(Stage stage) throws IOException {
    String files = ReadBenchmark.lineitemFiles(stage).toString();
    Race race = new Race().add("gpext", () -> aggregate(reader(stage, "gpext").load(files)));
    if (stage.peers()) {
      race.add(
          "Spark", () -> aggregate(reader(stage, "csv").option("inferSchema", true).load(files)));
    }
    return race;
  }

  private static Race open(Stage stage) throws IOException {
    String files = ReadBenchmark.lineitemFiles(stage).toString();
    return new Race().add("gpext", () -> reader(stage, "gpext").load(files).schema());
  }

  private static DataFrameReader reader(Stage stage, String source) {
    return stage.spark().read().format(source);
  }

  /** Spark takes money for DOUBLE, so sums agree only in their leading digits. */
  private static List<String> aggregate(Dataset<Row> rows) {
    String[] names = SHAPE.columns().stream().map(Shape.Column::name).toArray(String[]::new);
    return ReadBenchmark.aggregate(SHAPE, rows.toDF(names)).stream()
        .map(value -> value.contains(".") ? String.format("%.8e", Double.valueOf(value)) : value)
        .toList();
  }
}
