package io.gpext.location;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs file system calls side by side, since on a remote store each is mostly waiting. */
public final class Parallel {
  private static final int THREADS = 16;

  private Parallel() {}

  /** A call that yields some results. */
  @FunctionalInterface
  public interface Step<T, R> {
    List<R> on(T input) throws IOException;
  }

  /** The results in the inputs' order. Every call has ended by the time a failure is thrown. */
  public static <T, R> List<R> flatMap(List<T> inputs, Step<T, R> step) throws IOException {
    if (inputs.size() <= 1) {
      return inputs.isEmpty() ? List.of() : step.on(inputs.get(0));
    }
    List<Callable<List<R>>> calls = new ArrayList<>();
    inputs.forEach(input -> calls.add(() -> step.on(input)));
    ExecutorService threads = Executors.newFixedThreadPool(Math.min(THREADS, inputs.size()));
    try {
      List<R> results = new ArrayList<>();
      for (Future<List<R>> result : threads.invokeAll(calls)) {
        results.addAll(result.get());
      }
      return results;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    } finally {
      threads.shutdownNow();
    }
  }
}
