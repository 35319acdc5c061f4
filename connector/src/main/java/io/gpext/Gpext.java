package io.gpext;

import io.gpext.reject.Counts;
import io.gpext.reject.ScanReport;
import io.gpext.source.GpextTable;
import io.gpext.spark.Plans;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Dataset;

/** gpext's Java API, beside {@code format("gpext")}. */
public final class Gpext {
  private Gpext() {}

  /**
   * For each gpext table that a DataFrame reads, where its latest scan stands. A table that no
   * action has read yet is left out.
   */
  public static List<ScanReport> scans(Dataset<?> data) {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    return Plans.sourcesOf(data)
        .filter(seen::add)
        .flatMap(source -> GpextTable.behind(source).stream())
        .flatMap(table -> table.latestScan().stream())
        .toList();
  }

  /** The rows read and rejected by {@link #scans}, added up. */
  public static Counts counts(Dataset<?> data) {
    return scans(data).stream().map(ScanReport::counts).reduce(Counts.ZERO, Counts::plus);
  }
}
