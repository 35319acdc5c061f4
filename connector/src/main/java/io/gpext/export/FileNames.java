package io.gpext.export;

import io.gpext.option.Options;
import java.io.Serializable;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a job calls its files. Names sort by job, then in the order of the query's rows.
 *
 * @param prefix the option fileName, which also limits what the save mode looks at
 * @param exact whether the prefix is the whole name of the only file
 * @param marker the file that tells other readers the job is complete; empty for none
 */
public record FileNames(@Nullable String prefix, boolean exact, String marker)
    implements Serializable {
  private static final String GENERATED = "-[0-9a-z]{16}-\\d{5,}-\\d{4,}\\..+";
  private static final Pattern AFTER_PREFIX = Pattern.compile("(" + GENERATED + ")?");

  public static FileNames of(Options options) {
    String prefix = options.find(ExportOptions.FILE_NAME).orElse(null);
    boolean exact =
        prefix != null
            && options.get(ExportOptions.SINGLE_FILE, false)
            && !options.has(ExportOptions.MAX_FILE_SIZE);
    String marker = options.get(ExportOptions.SUCCESS_FILE_NAME, "_SUCCESS");
    if (marker.equals(prefix)) {
      options.refuse(ExportOptions.SUCCESS_FILE_NAME, "must differ from fileName");
    }
    return new FileNames(prefix, exact, marker);
  }

  /** Whether gpext made up this name, and so wrote the file. */
  public static boolean isGenerated(String name) {
    return name.matches(".*" + GENERATED);
  }

  String name(JobId job, int task, int number, String extension) {
    if (exact && prefix != null) {
      return prefix;
    }
    return String.format(
        Locale.ROOT,
        "%s-%s-%05d-%04d%s",
        prefix == null ? "part" : prefix,
        job.unique(),
        task,
        number,
        extension);
  }

  /** Whether the save mode concerns a file of this name. */
  boolean covers(String name) {
    return prefix == null
        || (name.startsWith(prefix)
            && AFTER_PREFIX.matcher(name.substring(prefix.length())).matches());
  }
}
