package io.gpext.format;

import io.gpext.error.GpextException;
import io.gpext.option.Option;
import java.util.List;
import java.util.stream.Stream;

/** The options of Spark's csv source that gpext has no counterpart for. */
public final class SparkCsvOptions {
  static final Option<Boolean> ENFORCE_SCHEMA = Option.flag("enforceSchema");

  /** They tune what gpext needs no tuning for. */
  private static final List<String> WITHOUT_EFFECT =
      List.of(
          "multiLine",
          "maxColumns",
          "maxCharsPerColumn",
          "inputBufferSize",
          "columnPruning",
          "samplingRatio",
          "preferDate",
          "inferSchema",
          "enableDateTimeParsingFallback",
          "maxErrorContentLength");

  private static final List<Option<?>> REFUSED =
      List.of(
          refused("columnNameOfCorruptRecord", "Set rejectLimit and errorLog to keep bad rows"),
          refused(
              "singleVariantColumn", "Declare the columns and pack them with to_variant_object"),
          refused("timeFormat", "Declare the column as STRING and convert it with to_time"),
          refused("charToEscapeQuoteEscaping", "The escape character escapes itself"),
          refusedUnless("emptyValue", "|\"\"", "Replace empty strings in the query"),
          refusedUnless("locale", "en([-_]US)?", "Set decimalSeparator and dateOrder instead"),
          refusedUnless("escapeQuotes", "true", "Set quote to the empty string for no quoting"),
          refusedUnless(
              "unescapedQuoteHandling",
              "RAISE_ERROR",
              "A stray quote makes a bad row; set escape, or rejectLimit and errorLog"),
          refusedUnless("ignoreCorruptFiles", "false", "Leave such files out with pathGlobFilter"),
          refusedUnless(
              "ignoreMissingFiles", "false", "Set allowEmpty if a location may be empty"));

  public static final List<Option<?>> ALL =
      Stream.<Stream<? extends Option<?>>>of(
              Stream.of(ENFORCE_SCHEMA),
              WITHOUT_EFFECT.stream().map(Option::text),
              REFUSED.stream())
          .<Option<?>>flatMap(options -> options)
          .toList();

  private SparkCsvOptions() {}

  private static Option<String> refused(String name, String remedy) {
    return refusedUnless(name, "(?!)", remedy);
  }

  private static Option<String> refusedUnless(String name, String harmless, String remedy) {
    return Option.of(
        name,
        "",
        value -> {
          if (!value.matches("(?i)" + harmless)) {
            throw new GpextException(
                "gpext does not support the option " + name + ". " + remedy + ".");
          }
          return value;
        });
  }
}
