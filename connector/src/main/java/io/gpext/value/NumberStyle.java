package io.gpext.value;

import java.io.Serializable;

/**
 * How people write a number.
 *
 * @param thousands what may stand between groups of digits, or nothing
 * @param currency what may stand before or after the number, or nothing
 */
public record NumberStyle(char point, String thousands, String currency) implements Serializable {
  public static final NumberStyle PLAIN = new NumberStyle('.', "", "");

  boolean isDressed() {
    return !thousands.isEmpty() || !currency.isEmpty();
  }
}
