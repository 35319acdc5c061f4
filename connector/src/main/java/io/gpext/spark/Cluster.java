package io.gpext.spark;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.util.List;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.storage.BlockManagerId;
import scala.Tuple2;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** The machines of the running application, and an executor's own disk. */
public final class Cluster {
  private Cluster() {}

  public static List<String> executorHosts(SparkContext context) {
    BlockManagerId driver = SparkEnv.get().blockManager().blockManagerId();
    return Stream.of(context.statusTracker().getExecutorInfos())
        .filter(
            executor -> !executor.host().equals(driver.host()) || executor.port() != driver.port())
        .map(executor -> executor.host())
        .collect(
            Collectors.collectingAndThen(
                Collectors.toCollection(TreeSet::new),
                hosts -> context.isLocal() ? List.of(driver.host()) : List.copyOf(hosts)));
  }

  /** The name under which {@link #executorHosts} lists this JVM's host. */
  public static String thisHost() {
    return SparkEnv.get().blockManager().blockManagerId().host();
  }

  public static boolean isThisMachine(String host) {
    try {
      return host.equals("localhost")
          || host.equalsIgnoreCase(InetAddress.getLocalHost().getHostName());
    } catch (UnknownHostException nameless) {
      return false;
    }
  }

  /** A partition for each item, best on the host at its place unless that is empty. */
  public static <T> JavaRDD<T> taskForEach(
      SparkContext context, List<T> items, List<String> hosts) {

    ClassTag<T> any = ClassTag$.MODULE$.apply(Object.class);
    return JavaRDD.fromRDD(
        context.makeRDD(
            Scala.seq(
                zip(
                    items,
                    i -> Scala.seq(hosts.get(i).isEmpty() ? List.of() : List.of(hosts.get(i))))),
            any),
        any);
  }

  /** Leaves the second type to inference, since each version of Scala wants another Seq. */
  private static <T, U> List<Tuple2<T, U>> zip(List<T> items, IntFunction<U> second) {
    return IntStream.range(0, items.size())
        .mapToObj(i -> new Tuple2<>(items.get(i), second.apply(i)))
        .toList();
  }

  /** In Spark's local directories, which it clears when the application ends. */
  public static File scratchFile() {
    return SparkEnv.get().blockManager().diskBlockManager().createTempLocalBlock()._2();
  }

  /** Encrypted if Spark's own spills are. */
  public static OutputStream writeScratch(File file) throws IOException {
    return SparkEnv.get()
        .serializerManager()
        .wrapForEncryption(Files.newOutputStream(file.toPath()));
  }

  public static InputStream readScratch(File file) throws IOException {
    return SparkEnv.get()
        .serializerManager()
        .wrapForEncryption(Files.newInputStream(file.toPath()));
  }
}
