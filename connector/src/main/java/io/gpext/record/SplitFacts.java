package io.gpext.record;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;

/**
 * What the readers of one file have found out about its splits, by split index.
 *
 * @param lines how many terminators a split holds
 */
public record SplitFacts(Map<Integer, QuoteEffect> quotes, Map<Integer, Long> lines)
    implements Serializable {

  /** Pools facts between readers, so that they do not all look at the same bytes. */
  @FunctionalInterface
  public interface Exchange {
    /** Hands in new facts and returns all that are known. */
    SplitFacts trade(SplitFacts news);
  }

  static final SplitFacts NONE = new SplitFacts(Map.of(), Map.of());

  public static SplitFacts empty() {
    return new SplitFacts(new HashMap<>(), new HashMap<>());
  }

  /** Adds news to a pool made by {@link #empty()}, and returns a copy of the pool. */
  public synchronized SplitFacts merge(SplitFacts news) {
    news.quotes.forEach(
        (split, effect) -> quotes.merge(split, effect, (a, b) -> a.isSettled() ? a : b));
    lines.putAll(news.lines);
    return new SplitFacts(new HashMap<>(quotes), new HashMap<>(lines));
  }
}
