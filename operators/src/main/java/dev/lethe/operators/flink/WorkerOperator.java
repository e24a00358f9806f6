package dev.lethe.operators.flink;

import dev.lethe.store.Backends;
import dev.lethe.store.Head;
import dev.lethe.store.db.Schema;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * An operator whose work runs on a thread of its own, and takes its state from the database.
 *
 * <p>Checkpoints pass through at once, so an outage of the bucket or the vault never holds up
 * commits. Input wakes the worker, and it also polls, so a lost signal costs only time.
 */
public abstract class WorkerOperator<I, O> extends StoreOperator<I, O> {
  private static final long serialVersionUID = 1L;
  private static final Duration FIRST_BACKOFF = Duration.ofMillis(100);
  private static final Duration MAX_BACKOFF = Duration.ofSeconds(5);
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);

  private final Duration poll;
  private transient Queue<I> inbox;
  private transient Semaphore wakes;
  private transient MailboxExecutor mailbox;
  private transient Counter failures;
  private transient Thread thread;
  private transient volatile boolean stopped;

  protected WorkerOperator(Backends backends, Duration poll) {
    super(backends);
    this.poll = poll;
  }

  /** The work. A step that throws is tried again, unless only an operator can mend the cause. */
  protected interface Worker<I> {
    /** Does a bounded amount of work, and returns whether more may be waiting. */
    boolean step(Queue<I> inbox);
  }

  /** Creates the worker, on its own thread. */
  protected abstract Worker<I> worker();

  /** Emits from the worker's thread. */
  protected final void send(O value) {
    mailbox.execute(
        () -> {
          if (!stopped) {
            emit(value);
          }
        },
        "worker output");
  }

  /** Returns a worker whose step takes the highest of the sizes that have come in, or 0. */
  protected static Worker<Long> following(LongPredicate step) {
    AtomicLong highest = new AtomicLong();
    return inbox -> {
      for (Long size; (size = inbox.poll()) != null; ) {
        highest.accumulateAndGet(size, Math::max);
      }
      return step.test(highest.get());
    };
  }

  @Initializer
  @Override
  public void open() throws Exception {
    super.open();
    inbox = new ConcurrentLinkedQueue<>();
    wakes = new Semaphore(0);
    mailbox =
        getContainingTask().getMailboxExecutorFactory().createExecutor(config.getChainIndex());
    failures = getMetricGroup().counter(Metrics.WORKER_FAILURES);
    thread = new Thread(this::work, "lethe " + getClass().getSimpleName());
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void processElement(StreamRecord<I> element) {
    inbox.add(element.getValue());
    wakes.release();
  }

  @Override
  public void finish() {
    stopped = true;
  }

  @Override
  protected void closeStore() {
    stopped = true;
    if (thread != null) {
      thread.interrupt();
      try {
        // One that is stuck in a call is left behind. Every step is safe beside its successor's.
        thread.join(STOP_PATIENCE.toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void work() {
    try {
      loop();
    } catch (Throwable failure) {
      if (!stopped) {
        getContainingTask().getEnvironment().failExternally(Failures.forFlink(failure));
      }
    } finally {
      boolean unused = Thread.interrupted();
      store.close();
    }
  }

  private void loop() throws InterruptedException {
    Worker<I> worker = null;
    long backoffMs = FIRST_BACKOFF.toMillis();
    while (!stopped) {
      try {
        if (worker == null) {
          if (!isSetUp()) {
            Thread.sleep(FIRST_BACKOFF.toMillis());
            continue;
          }
          worker = worker();
        }
        wakes.drainPermits();
        if (!worker.step(inbox)) {
          boolean unused = wakes.tryAcquire(poll.toMillis(), TimeUnit.MILLISECONDS);
        }
        backoffMs = FIRST_BACKOFF.toMillis();
      } catch (RuntimeException e) {
        if (stopped || Failures.isLasting(e)) {
          throw e;
        }
        failures.inc();
        LOG.warn("{} will try again in {} ms", getOperatorName(), backoffMs, e);
        Thread.sleep(backoffMs);
        backoffMs = Math.min(2 * backoffMs, MAX_BACKOFF.toMillis());
      }
    }
  }

  /** On a first start, the source sets the database up while this thread already runs. */
  private boolean isSetUp() {
    return store
        .db()
        .get(tx -> Schema.exists(tx) && Head.find(tx).filter(h -> h.fence() > 0).isPresent());
  }
}
