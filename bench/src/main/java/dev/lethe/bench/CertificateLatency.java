package dev.lethe.bench;

import static java.util.Objects.requireNonNull;

import dev.lethe.client.LetheClient;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Result;
import dev.lethe.store.finality.Erasures;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;

/**
 * From sending an erasure to holding its certificate, beside writes at half of Lethe's peak.
 *
 * <p>Both arrive on a fixed schedule, and each erasure is timed from when it was due, so a stall
 * counts against every erasure that it delays.
 */
final class CertificateLatency {
  private static final int ERASURES_PER_SECOND = 50;
  private static final int WARM_UP_SECONDS = 5;

  private record Answered(long dueNanos, Result result) {}

  private CertificateLatency() {}

  static void run(Lab lab) throws Exception {
    if (lab.figures.get("writes_per_s_lethe").isEmpty()) {
      Comparison.peakOnly(lab);
    }
    double writesPerSecond = lab.figures.get("writes_per_s_lethe").orElseThrow() / 2;
    int seconds = WARM_UP_SECONDS + lab.scaled(20);
    int erasures = seconds * ERASURES_PER_SECOND;
    int writes = (int) (seconds * writesPerSecond);
    int bystanders = Workload.USUAL.subjects();
    try (Site site = Site.create(lab, Map.of())) {
      site.preload(bystanders + erasures, new Workload(bystanders + erasures, 768, 0).writes());
      site.startJob();
      site.awaitAnchored();
      lab.settle();
      BlockingQueue<Answered> answers = new LinkedBlockingQueue<>();
      long startNanos = System.nanoTime();
      IntFunction<Command> workload = Workload.USUAL.writes();
      CompletableFuture<Double> writer =
          pace(
              site,
              startNanos,
              writes,
              writesPerSecond,
              n -> workload.apply(bystanders + erasures + n),
              (due, result) -> {});
      CompletableFuture<Double> eraser =
          pace(
              site,
              startNanos,
              erasures,
              ERASURES_PER_SECOND,
              n -> Workload.erasure(bystanders + n),
              (due, result) -> answers.add(new Answered(due, result)));

      List<Double> millis = new ArrayList<>();
      for (int done = 0; done < erasures; ) {
        lab.await(() -> !answers.isEmpty() || eraser.isCompletedExceptionally());
        List<Answered> batch = new ArrayList<>();
        done += answers.drainTo(batch);
        if (batch.isEmpty()) {
          eraser.join();
        }
        Erasures view = new Erasures(site.store);
        List<Erasures.Status> statuses =
            view.statuses(
                batch.stream().map(a -> requireNonNull(a.result().certificate())).toList());
        for (int i = 0; i < batch.size(); i++) {
          Lab.expect(1, statuses.get(i).memories(), "memories in an erasure");
          Lab.expect(
              statuses.get(i).index(),
              view.certificate(statuses.get(i)).entries().get(0).index(),
              "as the certificate's index");
          long dueNanos = batch.get(i).dueNanos();
          if (dueNanos - startNanos >= WARM_UP_SECONDS * 1e9) {
            millis.add(1000 * Figures.secondsSince(dueNanos));
          }
        }
      }
      eraser.join();
      lab.figures.put("certificate_background_writes_per_s", writes / writer.join());
      lab.figures.put("certificate_p50_ms", Figures.median(millis));
      lab.figures.put("certificate_p99_ms", Figures.percentile(millis, 0.99));
    }
  }

  /** Sends commands on schedule from a client of their own. Completes with the seconds it took. */
  private static CompletableFuture<Double> pace(
      Site site,
      long startNanos,
      int count,
      double perSecond,
      IntFunction<Command> commands,
      BiConsumer<Long, Result> answered) {
    return CompletableFuture.supplyAsync(
        () -> {
          AtomicLong completed = new AtomicLong();
          double seconds;
          try (LetheClient client =
              new LetheClient(site.store.backends().kafka(), site.store.policy().topics())) {
            for (int n = 0; n < count; n++) {
              long dueNanos = startNanos + (long) (n * 1e9 / perSecond);
              if (dueNanos - System.nanoTime() > 0) {
                LockSupport.parkNanos(Math.max(dueNanos - System.nanoTime(), 1_000_000));
              }
              CompletableFuture<?> unused =
                  client
                      .send(commands.apply(n))
                      .thenAccept(
                          result -> {
                            answered.accept(dueNanos, result);
                            completed.addAndGet(result.reason() == null ? 1 : 0);
                          });
            }
            seconds = Figures.secondsSince(startNanos);
          }
          Lab.expect(count, completed.get(), "commands that succeeded");
          return seconds;
        },
        work -> new Thread(work, "bench sender").start());
  }
}
