package dev.lethe.client;

import dev.lethe.core.LetheException;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Topics;
import dev.lethe.core.seal.Payload;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.producer.Producer;

/**
 * Sends sealed commands to Lethe and reports what became of each. Thread-safe.
 *
 * <p>It needs no secret and joins no consumer group. It keeps each command in memory until it is
 * answered, and seals and sends it again if its ingest key was destroyed first, in order and with
 * its first timestamp.
 *
 * <p>A future completes with the command's first {@link Result}, also when that is {@code refused}
 * or {@code rejected}. It fails with a {@link Rejection} if the command could not even be written,
 * and with another {@link LetheException} if no answer came, in which case the command may still
 * apply. Futures complete on the thread that does the sending: a callback may send, but one that
 * blocks belongs on an executor of its own.
 */
public final class LetheClient implements AutoCloseable {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(5);
  public static final int DEFAULT_WINDOW_BYTES = 128 << 20;

  private static final Duration FOREVER = Duration.ofNanos(Long.MAX_VALUE);

  private final Topics topics;
  private final Window window;
  private final KeyFeed keys;
  private final Dispatcher dispatcher;
  private final AnswerFeed answers;
  private long sequence;
  private long lastTimestampMs;
  private boolean closed;

  /** Connects in the background, with a Kafka producer's settings such as its servers and TLS. */
  public LetheClient(Properties kafka, Topics topics) {
    this(kafka, topics, DEFAULT_TIMEOUT, DEFAULT_WINDOW_BYTES);
  }

  /**
   * Connects in the background.
   *
   * @param timeout how long commands may wait without any being answered, before all of them fail
   * @param windowBytes how much may be unanswered before sending blocks
   */
  public LetheClient(Properties kafka, Topics topics, Duration timeout, int windowBytes) {
    if (timeout.isNegative() || timeout.isZero() || windowBytes <= 0) {
      throw new IllegalArgumentException("the timeout and the window must be above zero");
    }
    KafkaSettings settings = KafkaSettings.of(kafka);
    this.topics = topics;
    this.window = new Window(windowBytes);
    Producer<byte[], byte[]> producer = settings.producer(timeout);
    KeyFeed feed = null;
    try {
      feed = new KeyFeed(settings, topics.keys());
      this.keys = feed;
      this.dispatcher = new Dispatcher(producer, feed, window, topics, timeout);
      this.answers = new AnswerFeed(settings, topics, window, dispatcher);
    } catch (RuntimeException e) {
      producer.close(Duration.ZERO);
      if (feed != null) {
        feed.close();
      }
      throw e;
    }
  }

  /**
   * Sends a write on the writes topic and anything else on the commands topic, so that a backlog of
   * writes in Kafka never delays an erasure. Blocks while the window is full.
   */
  public CompletableFuture<Result> send(Command command) {
    return enqueue(command, command instanceof Command.Write ? topics.writes() : topics.commands());
  }

  /**
   * Sends any command on the commands topic, where one subject's commands apply in the order they
   * were sent. Blocks while the window is full.
   */
  public CompletableFuture<Result> sendInOrder(Command command) {
    return enqueue(command, topics.commands());
  }

  /** Waits until the future of every command sent so far has ended, and run its callbacks. */
  public void flush() {
    checkNotCallback();
    Future<?> drained;
    synchronized (this) {
      checkOpen();
      drained = dispatcher.drained();
    }
    if (!await(drained, FOREVER)) {
      throw new LetheException("interrupted while waiting for answers");
    }
  }

  /** Waits as {@link #flush} does, then disconnects. */
  @Override
  public void close() {
    close(FOREVER);
  }

  /** Waits at most this long for answers, fails the futures that are left, and disconnects. */
  public void close(Duration patience) {
    checkNotCallback();
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
    }
    await(dispatcher.drained(), patience);
    // The threads end at once, and must be seen to end even if this one was interrupted.
    boolean interrupted = Thread.interrupted();
    answers.close();
    await(dispatcher.stop(), FOREVER);
    keys.close();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private CompletableFuture<Result> enqueue(Command command, String topic) {
    Payload payload;
    int reserved;
    try {
      payload = Payload.of(command);
      // Only the dispatcher makes room, so a callback on its thread must not wait for any.
      reserved = dispatcher.isCurrentThread() ? 0 : window.reserve(payload.size());
    } catch (Rejection e) {
      return CompletableFuture.failedFuture(
          new Rejection(e.reason(), command.header().ticket(), command.header().id()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return CompletableFuture.failedFuture(
          new LetheException("interrupted before the command was sent", e));
    }
    CompletableFuture<Result> future = new CompletableFuture<>();
    synchronized (this) {
      if (closed) {
        window.release(reserved);
      }
      checkOpen();
      lastTimestampMs = Math.max(lastTimestampMs, System.currentTimeMillis());
      dispatcher.submit(
          new Pending(
              sequence++,
              lastTimestampMs,
              topic,
              command.header(),
              command instanceof Command.Write,
              payload,
              reserved,
              future));
    }
    return future;
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the client is closed");
    }
  }

  private void checkNotCallback() {
    if (dispatcher.isCurrentThread()) {
      throw new IllegalStateException("a callback cannot wait for the thread that runs it");
    }
  }

  /** Returns whether the future ended in time. A failure is for the commands' futures to tell. */
  private static boolean await(Future<?> future, Duration patience) {
    try {
      future.get(TimeUnit.NANOSECONDS.convert(patience), TimeUnit.NANOSECONDS);
      return true;
    } catch (ExecutionException e) {
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
