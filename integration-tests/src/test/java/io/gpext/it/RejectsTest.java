package io.gpext.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpext.Gpext;
import io.gpext.reject.Counts;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A limit holds for the whole scan, and its counts and log are exact however Spark runs it. */
class RejectsTest extends SparkTest {
  /** The lines of the twelve bad rows among 1,200, about three to a task. */
  static final List<String> BAD_LINES =
      IntStream.rangeClosed(1, 12).mapToObj(n -> n + "00").toList();

  private String data;
  private String log;

  @BeforeEach
  void writeDirtyFile() {
    data = file("dirty.csv", numbered(1200, 100));
    log = path("log");
    splitEvery(3000);
  }

  Dataset<Row> dirty(String limit) {
    return reader("n INT, t STRING", limit, "errorLog=" + log, "runId=run 7").load(data);
  }

  List<String> loggedLines() {
    return rows(errors(log).select("linenum"));
  }

  List<String> loggedScans() {
    return rows(scans(log).select("rowsread", "rowsrejected", "verdict"));
  }

  @ParameterizedTest
  @CsvSource({
    "rejectLimit=13",
    "rejectLimit=2 percent",
    "maxFilterRatio=0.01",
    "mode=DROPMALFORMED"
  })
  void passesJustUnderTheLimit(String limit) {
    Dataset<Row> rows = dirty(limit);
    assertThat(rows.collectAsList()).hasSize(1188);
    assertThat(Gpext.counts(rows)).isEqualTo(new Counts(1200, 12));
    assertThat(loggedLines()).isEqualTo(BAD_LINES);
    assertThat(loggedScans()).containsExactly("1200|12|passed");
  }

  @ParameterizedTest
  @CsvSource({"rejectLimit=12", "rejectLimit=1 percent", "maxFilterRatio=0.0099"})
  void failsAtTheLimitThoughNoTaskIsOverIt(String limit) {
    assertFails(() -> dirty(limit).collectAsList())
        .contains("Reject limit reached: 12 bad rows", "line 100 ");
    assertThat(loggedLines()).isEqualTo(BAD_LINES);
    assertThat(loggedScans()).containsExactly("1200|12|failed");
  }

  @Test
  void aDownstreamWriteDoesNotCommit() {
    assertFails(() -> dirty("rejectLimit=12").write().parquet(path("out")))
        .contains("Reject limit");
    assertThat(Path.of(path("out/_SUCCESS"))).doesNotExist();
  }

  @Test
  void sortingReadsTwiceAndCountsOnce() {
    assertThat(dirty("rejectLimit=13").orderBy("t", "n").collectAsList()).hasSize(1188);
    assertThat(loggedLines()).isEqualTo(BAD_LINES);
    assertThat(loggedScans()).containsExactly("1200|12|passed");
  }

  @Test
  void aCachedFailureFailsAgain() {
    Dataset<Row> cached = dirty("rejectLimit=12").cache();
    assertFails(cached::count).contains("Reject limit");
    assertFails(cached::count).contains("Reject limit");
    assertThat(loggedLines()).isEqualTo(BAD_LINES);
  }

  @Test
  void aCacheFilledInStepsCountsOnce() {
    Dataset<Row> cached = dirty("rejectLimit=13").cache();
    cached.takeAsList(1);
    assertThat(cached.count()).isEqualTo(1188);
    assertThat(loggedScans()).containsExactly("1200|12|passed");
  }

  @Test
  void theRejectsDoNotDependOnColumnsOrFilters() {
    Dataset<Row> rows = dirty("rejectLimit=13");
    rows.count();
    rows.select("t").collectAsList();
    rows.where("n < 0").collectAsList();
    assertThat(loggedScans()).containsExactly("1200|12|passed", "1200|12|passed", "1200|12|passed");
  }

  @Test
  void aRetriedTaskCountsOnce() {
    Dataset<Row> rows =
        dirty("rejectLimit=13").where(Faults.onFirstAttempt(Faults.Kind.THROW, "n % 150 = 1"));
    assertThat(rows.collectAsList()).hasSize(1188);
    assertThat(loggedLines()).isEqualTo(BAD_LINES);
    assertThat(loggedScans()).containsExactly("1200|12|passed");
  }
}
