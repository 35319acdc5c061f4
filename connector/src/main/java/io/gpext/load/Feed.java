package io.gpext.load;

import java.time.ZoneId;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * A source, and the selects and filters that make its rows a target's.
 *
 * @param schema empty if the source tells its own
 * @param zone in which the mapping reads and prints times
 */
public record Feed(
    Map<String, String> options,
    StructType schema,
    UnaryOperator<Dataset<Row>> mapping,
    ZoneId zone) {}
