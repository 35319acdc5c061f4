package io.gpext.format;

import io.gpext.option.Option;
import io.gpext.option.Options;

/** The values of the option {@code format}. */
public enum Format {
  TEXT,
  CSV,
  FIXEDWIDTH,
  ERRORS,
  SCANS;

  public static final Option<Format> OPTION = Option.choice("format", Format.class);

  public static Format of(Options options) {
    return options.get(OPTION, CSV);
  }
}
