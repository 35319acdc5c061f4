package io.gpext.spark;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** A session's Hadoop configuration. Tasks get it by broadcast, made when first needed. */
public final class HadoopSettings implements Serializable {
  private final transient @Nullable SparkContext context;
  private final transient @Nullable Configuration onDriver;
  private @Nullable Broadcast<Entries> broadcast;

  /** Plain strings, which serialize many times faster than a Configuration. */
  private static final class Entries implements Serializable {
    private final Map<String, String> values = new HashMap<>();
    private transient @Nullable Configuration configuration;

    Entries(Configuration source) {
      source.forEach(entry -> values.put(entry.getKey(), entry.getValue()));
      configuration = source;
    }

    synchronized Configuration configuration() {
      if (configuration == null) {
        configuration = new Configuration(false);
        values.forEach(configuration::set);
      }
      return configuration;
    }
  }

  public HadoopSettings(SparkSession session) {
    this(session, session.sessionState().newHadoopConf());
  }

  HadoopSettings(SparkSession session, Configuration configuration) {
    context = session.sparkContext();
    onDriver = configuration;
  }

  /** Call this on the driver before the settings are sent to tasks. */
  public synchronized void share() {
    if (broadcast == null && context != null && onDriver != null) {
      broadcast = JavaSparkContext.fromSparkContext(context).broadcast(new Entries(onDriver));
    }
  }

  /** Shared between threads, so not to be changed. */
  public Configuration configuration() {
    if (onDriver != null) {
      return onDriver;
    }
    if (broadcast == null) {
      throw new IllegalStateException("The Hadoop settings were not shared");
    }
    return broadcast.value().configuration();
  }
}
