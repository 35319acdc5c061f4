package io.gpext.reject;

import org.jspecify.annotations.Nullable;

/**
 * Where a scan stands.
 *
 * @param failure why the verdict is {@link Verdict#FAILED}; otherwise null
 */
public record ScanReport(String table, Counts counts, Verdict verdict, @Nullable String failure) {}
