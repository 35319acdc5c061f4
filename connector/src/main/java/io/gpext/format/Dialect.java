package io.gpext.format;

/** Presets over the one scanner and the one set of value parsers. */
enum Dialect {
  /** RFC 4180 as people write it. */
  STANDARD,

  /** Exactly Greenplum's external tables. */
  GREENPLUM,

  /** The defaults of Spark's csv source. */
  SPARK;

  static Dialect defaultFor(Format format) {
    return format == Format.CSV || format == Format.CUSTOM ? STANDARD : GREENPLUM;
  }

  boolean quotesAnywhere() {
    return this == GREENPLUM;
  }

  /** In a table of one column, a blank line can be a row. */
  boolean skipsBlankLines(int columns) {
    return this == SPARK || (this == STANDARD && columns > 1);
  }
}
