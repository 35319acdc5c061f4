package io.gpext.record;

/** Cuts text into records and fields. */
interface Scanner {
  /**
   * Fills {@code into} with whole records that start from the window's position on and before
   * {@code stop}, and moves the window past them. A record that the window holds only in part is
   * left for the next call.
   */
  void scan(Window window, int stop, Records into);
}
