package dev.lethe.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The HTTP API's latency and throughput, with the job running beside it. */
final class ApiCost {
  private static final int SUBJECTS = 200;
  private static final int MEMORIES_EACH = 100;
  private static final int BATCH = 500;

  /** Makes the n-th request, and checks its answer. */
  private interface Request {
    void send(int n) throws Exception;
  }

  private record Run(List<Double> millis, double seconds) {}

  private ApiCost() {}

  static void run(Lab lab) throws Exception {
    IntFunction<Command> writes = new Workload(SUBJECTS, 768, 0).writes();
    try (Site site = Site.create(lab, Map.of());
        ApiServer api = new ApiServer(lab, site, "1 gb")) {
      site.preload(SUBJECTS * MEMORIES_EACH, writes);
      site.startJob();
      site.awaitAnchored();
      List<byte[]> searches = new ArrayList<>();
      for (int n = 0; n < SUBJECTS; n++) {
        searches.add(ApiServer.search(Workload.subject(n), SearchCost.vector(n)));
      }
      Request search =
          n ->
              Lab.expect(
                  10,
                  api.post("/v1/search", searches.get(n % SUBJECTS)).path("hits").size(),
                  "hits");
      Request get =
          n ->
              api.post(
                  "/v1/memories/get",
                  "{\"subject\":\"%s\",\"id\":\"memory-%d\"}"
                      .formatted(Workload.subject(n % SUBJECTS).id(), n % SUBJECTS)
                      .getBytes(UTF_8));
      read(lab, "search", search);
      read(lab, "get", get);

      int first = SUBJECTS * MEMORIES_EACH;
      latency(
          lab,
          "write",
          load(lab, 20, 5, n -> send(api, List.of(writes.apply(first + n)), "stored")));
      AtomicInteger next = new AtomicInteger(2 * first);
      Request batch =
          n ->
              send(
                  api,
                  Stream.generate(() -> writes.apply(next.getAndIncrement())).limit(BATCH).toList(),
                  "stored");
      load(lab, 32, 4, batch);
      Run batches = load(lab, 32, 8, batch);
      lab.figures.put("api_writes_per_second", BATCH * batches.millis().size() / batches.seconds());
      site.awaitAnchored();
      latency(
          lab, "erase", load(lab, 20, 5, n -> send(api, List.of(Workload.erasure(n)), "erased")));
    }
  }

  private static void read(Lab lab, String name, Request request) throws Exception {
    load(lab, 4, 6, request);
    latency(lab, name, load(lab, 1, 3, request));
    Run many = load(lab, 8, 3, request);
    lab.figures.put("api_" + name + "_per_second", many.millis().size() / many.seconds());
  }

  private static void latency(Lab lab, String name, Run run) {
    lab.figures.put("api_" + name + "_p50_ms", Figures.median(run.millis()));
    lab.figures.put("api_" + name + "_p99_ms", Figures.percentile(run.millis(), 0.99));
  }

  private static void send(ApiServer api, List<Command> commands, String outcome)
      throws IOException {
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    commands.forEach(command -> lines.writeBytes(CommandWriter.toJson(command)));
    List<String> outcomes =
        api.post("/v1/commands", lines.toByteArray()).findValuesAsText("outcome");
    Lab.expect(commands.size(), Collections.frequency(outcomes, outcome), outcome);
  }

  /** Has each client send its next request as soon as its last is answered. */
  private static Run load(Lab lab, int clients, int seconds, Request request) throws Exception {
    Queue<Double> millis = new ConcurrentLinkedQueue<>();
    AtomicInteger count = new AtomicInteger();
    long startNanos = System.nanoTime();
    Callable<Boolean> client =
        () -> {
          while (1000 * Figures.secondsSince(startNanos) < lab.scaled(1000 * seconds)) {
            long sentNanos = System.nanoTime();
            request.send(count.getAndIncrement());
            millis.add(1000 * Figures.secondsSince(sentNanos));
          }
          return true;
        };
    ExecutorService threads = Executors.newFixedThreadPool(clients);
    try {
      for (Future<Boolean> done : threads.invokeAll(Collections.nCopies(clients, client))) {
        done.get();
      }
    } finally {
      threads.shutdownNow();
    }
    return new Run(List.copyOf(millis), Figures.secondsSince(startNanos));
  }
}
