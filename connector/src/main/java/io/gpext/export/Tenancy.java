package io.gpext.export;

import io.gpext.location.JobTraces;
import io.gpext.location.Parallel;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.util.ThreadUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A job's stay in a target that others may be writing to: it shows that it is alive, takes turns at
 * publishing, and clears up after jobs that died.
 */
final class Tenancy {
  private static final Logger LOG = LoggerFactory.getLogger(Tenancy.class);

  private static final Duration BEAT = Duration.ofSeconds(10);

  /** A silent publisher holds everyone up, whereas silent staging only takes up room. */
  private static final Duration PUBLISHER_SILENCE = Duration.ofMinutes(1);

  private static final Duration STAGING_SILENCE = Duration.ofMinutes(30);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(30);

  private static final ScheduledExecutorService HEARTS =
      ThreadUtils.newDaemonThreadPoolScheduledExecutor("gpext-heartbeat", 2);

  /** Jobs of this process that could not clear up after themselves. */
  private static final Set<JobId> ABANDONED = ConcurrentHashMap.newKeySet();

  private final Staging staging;
  private final Future<?> heart;
  private boolean left;

  Tenancy(Staging staging) throws IOException {
    this.staging = staging;
    staging.touch(staging.heartbeat());
    heart =
        HEARTS.scheduleWithFixedDelay(
            this::beat, BEAT.toSeconds(), BEAT.toSeconds(), TimeUnit.SECONDS);
  }

  /**
   * Waits until this job's flag is the only one, with no dead job left half published. Raising a
   * flag and then looking for others needs no atomic create, which S3 lacks.
   *
   * @return what was done about dead jobs, a sentence for each
   */
  List<String> takeTurn() throws IOException {
    List<String> recovered = new ArrayList<>();
    long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
    while (true) {
      staging.touch(staging.flag());
      List<Path> traces = othersTraces();
      List<JobId> publishers = jobsOf(traces.stream().filter(JobTraces::isFlag).toList());
      if (areDead(publishers, PUBLISHER_SILENCE)) {
        for (JobId job : jobsOf(traces)) {
          if (publishers.contains(job) || areDead(List.of(job), STAGING_SILENCE)) {
            recovered.add(recover(other(job), publishers.contains(job)));
          }
        }
        return recovered;
      }
      endTurn();
      if (System.nanoTime() - deadline > 0) {
        throw new IOException(
            "Another job has been publishing for " + LONGEST_WAIT.toMinutes() + " minutes");
      }
      Parallel.pause(ThreadLocalRandom.current().nextLong(20, 500));
    }
  }

  void endTurn() throws IOException {
    staging.delete(staging.flag(), false);
  }

  /** The staging directories of other jobs. */
  List<Path> others() throws IOException {
    return othersTraces().stream().filter(trace -> !JobTraces.isFlag(trace)).toList();
  }

  /** Removes every trace of a job that has nothing left to finish or undo. */
  void leave(List<StagedFile> published) throws IOException {
    stopHeart();
    try {
      endTurn();
      staging.clear(published);
    } catch (IOException | RuntimeException e) {
      abandon();
      throw e;
    }
  }

  /** Leaves the job's traces for the next writer, or for gpext recover. */
  void abandon() {
    stopHeart();
    ABANDONED.add(staging.job);
  }

  private synchronized void stopHeart() {
    left = true;
    heart.cancel(false);
  }

  private synchronized void beat() {
    try {
      if (!left) {
        staging.touch(staging.heartbeat());
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot mark {} as alive: {}", staging.directory, e.toString());
    }
  }

  /** Without its flag, a job either never began to publish or had already settled. */
  private static String recover(Staging dead, boolean flagged) throws IOException {
    Optional<Journal> journal = flagged ? Journal.read(dead) : Optional.empty();
    boolean finished = journal.isPresent() && new Publication(dead, journal.get()).settle();
    dead.delete(dead.flag(), false);
    dead.clear(finished ? journal.get().newFiles() : List.of());
    ABANDONED.remove(dead.job);
    String outcome =
        finished ? "Finished" : journal.isPresent() ? "Undid" : "Removed the staged files of";
    return outcome + " the dead job " + dead.job.unique() + " in " + dead.target;
  }

  private boolean areDead(List<JobId> jobs, Duration silence) throws IOException {
    for (JobId job : jobs) {
      if (!ABANDONED.contains(job) && !job.isProcessKnownGone() && !isSilent(job, silence)) {
        return false;
      }
    }
    return true;
  }

  /** By the file system's clock, which the flag that this job just raised tells. */
  private boolean isSilent(JobId job, Duration silence) throws IOException {
    long now = staging.fileSystem.getFileStatus(staging.flag()).getModificationTime();
    Staging other = other(job);
    for (Path sign : List.of(other.heartbeat(), other.flag(), other.directory)) {
      try {
        return now - staging.fileSystem.getFileStatus(sign).getModificationTime()
            > silence.toMillis();
      } catch (FileNotFoundException e) {
        LOG.debug("{} is gone", sign);
      }
    }
    return false;
  }

  private Staging other(JobId job) {
    return Staging.of(staging.fileSystem, staging.target, job);
  }

  private List<Path> othersTraces() throws IOException {
    return Arrays.stream(staging.fileSystem.listStatus(staging.target))
        .map(FileStatus::getPath)
        .filter(path -> JobId.of(path).filter(job -> !job.equals(staging.job)).isPresent())
        .toList();
  }

  private static List<JobId> jobsOf(List<Path> traces) {
    return traces.stream().flatMap(trace -> JobId.of(trace).stream()).distinct().toList();
  }
}
