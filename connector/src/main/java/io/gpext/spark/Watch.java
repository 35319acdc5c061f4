package io.gpext.spark;

import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.spark.TaskContext;
import org.slf4j.LoggerFactory;

/** Looks out for what Spark tells no connector of, such as a task being killed. */
public final class Watch implements Closeable {
  private static final long PERIOD_MILLIS = 100;

  /** Unlike an interrupt, it cuts no call to a file system short. */
  private final CountDownLatch ended = new CountDownLatch(1);

  /** Does something once, on a thread of its own, as soon as a condition holds. */
  public static Watch start(BooleanSupplier condition, Closeable action) {
    return new Watch(condition, action);
  }

  private Watch(BooleanSupplier condition, Closeable action) {
    Thread thread =
        new Thread(
            () -> {
              try {
                while (!condition.getAsBoolean()) {
                  if (ended.await(PERIOD_MILLIS, TimeUnit.MILLISECONDS)) {
                    return;
                  }
                }
                action.close();
              } catch (InterruptedException | IOException e) {
                LoggerFactory.getLogger(Watch.class).debug("A watch has ended", e);
              }
            },
            "gpext-watch");
    thread.setDaemon(true);
    thread.start();
  }

  /** A thread that waits for a pipe or a socket does not notice its interrupt. */
  public static Watch closeIfKilled(Closeable source) {
    TaskContext task = TaskContext.get();
    Thread worker = Thread.currentThread();
    return new Watch(task == null ? worker::isInterrupted : task::isInterrupted, source);
  }

  @Override
  public void close() {
    ended.countDown();
  }
}
