package dev.lethe.client;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Header;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Says whom the work on this thread is about, so that code far below it stores nothing that an
 * erasure would miss.
 *
 * <pre>{@code
 * ExecutorService pool = SubjectScope.carrying(Executors.newCachedThreadPool());
 * SubjectScope.of("alice@example.com").withBasis("consent")
 *     .run(() -> pool.execute(() -> lethe.remember(Memory.ofText("Allergic to peanuts"))));
 * }</pre>
 *
 * @param purpose given to the memories that name none
 */
public record SubjectScope(Subject subject, String basis, @Nullable String purpose) {
  /** The code with which a read or write outside any scope is {@link Refused}. */
  public static final String UNTRACED = "untraced";

  /** Not inheritable: a pool's thread would keep the person during whose turn it was started. */
  private static final ThreadLocal<SubjectScope> CURRENT = new ThreadLocal<>();

  public static SubjectScope of(Subject subject) {
    return new SubjectScope(subject, Header.UNSPECIFIED, null);
  }

  public static SubjectScope of(String subject) {
    return of(Subject.of(subject));
  }

  public static Optional<SubjectScope> current() {
    return Optional.ofNullable(CURRENT.get());
  }

  /** Returns this thread's scope, and refuses to go on without one. */
  public static SubjectScope require() {
    return current()
        .orElseThrow(
            () ->
                new Refused(
                    UNTRACED,
                    "no subject is in scope on this thread; use SubjectScope.run, and wrap"
                        + " executors with SubjectScope.carrying"));
  }

  /** Returns an executor on which each task has the scope of the thread that handed it over. */
  public static ExecutorService carrying(ExecutorService executor) {
    return new Carrier(executor);
  }

  public SubjectScope withBasis(String basis) {
    return new SubjectScope(subject, basis, purpose);
  }

  public SubjectScope withPurpose(String purpose) {
    return new SubjectScope(subject, basis, purpose);
  }

  /** Runs work in this scope, and then goes back to the one before. */
  public void run(Runnable work) {
    runIn(this, work);
  }

  /** As {@link #run}, for work that has a result. */
  public <T> T get(Supplier<T> work) {
    return getIn(this, work);
  }

  /**
   * Returns an executor on which every task has this scope. It is the one to use after a future
   * that others complete, since that hands the task over from their thread.
   */
  public Executor on(Executor executor) {
    return task -> executor.execute(() -> run(task));
  }

  /** Returns the write of a memory, tagged with this scope. */
  public Command write(Memory memory) {
    Memory tagged =
        purpose != null && memory.purpose() == null ? memory.withPurpose(purpose) : memory;
    return Command.write(subject, tagged).withBasis(basis);
  }

  @Override
  public String toString() {
    return "SubjectScope";
  }

  private static void runIn(@Nullable SubjectScope scope, Runnable work) {
    getIn(
        scope,
        () -> {
          work.run();
          return true;
        });
  }

  private static <T> T getIn(@Nullable SubjectScope scope, Supplier<T> work) {
    SubjectScope outer = CURRENT.get();
    CURRENT.set(scope);
    try {
      return work.get();
    } finally {
      CURRENT.set(outer);
    }
  }

  private static final class Carrier extends AbstractExecutorService {
    private final ExecutorService executor;

    Carrier(ExecutorService executor) {
      this.executor = executor;
    }

    @Override
    public void execute(Runnable task) {
      // Having no scope is carried too: a thread can run a queued task in the middle of its own.
      SubjectScope scope = CURRENT.get();
      executor.execute(() -> runIn(scope, task));
    }

    @Override
    public void shutdown() {
      executor.shutdown();
    }

    @Override
    public List<Runnable> shutdownNow() {
      return executor.shutdownNow();
    }

    @Override
    public boolean isShutdown() {
      return executor.isShutdown();
    }

    @Override
    public boolean isTerminated() {
      return executor.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
      return executor.awaitTermination(timeout, unit);
    }
  }
}
