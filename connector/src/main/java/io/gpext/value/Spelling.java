package io.gpext.value;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How values are written as text.
 *
 * @param sparks whether to follow Spark's csv source rather than PostgreSQL
 * @param abbreviatesBooleans whether to print t and f
 * @param roundsDecimals whether digits beyond a decimal's scale are rounded, or make a bad value
 * @param dateOrder null if dates that need an order are refused
 * @param zone the zone of a timestamp that names none
 * @param floatWords further spellings of NaN and the infinities
 */
public record Spelling(
    boolean sparks,
    boolean abbreviatesBooleans,
    boolean roundsDecimals,
    @Nullable DateOrder dateOrder,
    @Nullable String dateFormat,
    @Nullable String timestampFormat,
    @Nullable String timestampNtzFormat,
    ZoneId zone,
    char decimalSeparator,
    Map<String, Double> floatWords)
    implements Serializable {

  public static Spelling postgres(ZoneId zone) {
    return new Spelling(false, true, true, null, null, null, null, zone, '.', Map.of());
  }

  /** For values that were typed already, as a database's were. */
  public static Spelling exact(ZoneId zone) {
    return new Spelling(false, true, false, null, null, null, null, zone, '.', Map.of());
  }
}
