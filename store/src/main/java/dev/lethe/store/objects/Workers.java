package dev.lethe.store.objects;

import dev.lethe.core.LetheException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Overlaps the waits of a batch of writes: round trips to S3, or flushes of a disk. */
final class Workers implements AutoCloseable {
  private static final int THREADS = 16;

  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          30,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          task -> {
            Thread thread = new Thread(task, "lethe-object-writer");
            thread.setDaemon(true);
            return thread;
          });

  Workers() {
    pool.allowCoreThreadTimeOut(true);
  }

  /** Tries every item, waits for them all, and returns those for which the write says false. */
  <T> List<T> refused(List<T> items, Predicate<T> write) {
    try {
      List<Future<Boolean>> written =
          pool.invokeAll(items.stream().<Callable<Boolean>>map(i -> () -> write.test(i)).toList());
      List<T> refused = new ArrayList<>();
      for (int i = 0; i < items.size(); i++) {
        if (!written.get(i).get()) {
          refused.add(items.get(i));
        }
      }
      return refused;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof LetheException known
          ? known
          : new LetheException("writing an object failed: " + e.getCause(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LetheException("interrupted while writing objects", e);
    }
  }

  @Override
  public void close() {
    pool.shutdown();
  }
}
