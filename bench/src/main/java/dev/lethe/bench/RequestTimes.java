package dev.lethe.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.store.embedding.EmbeddingSearchRequest;
import dev.langchain4j.store.embedding.filter.MetadataFilterBuilder;
import dev.lethe.agents.langchain4j.LetheChatMemoryStore;
import dev.lethe.agents.langchain4j.LetheEmbeddingStore;
import dev.lethe.cli.stack.Consoles;
import dev.lethe.client.LetheApi;
import dev.lethe.client.SubjectScope;
import dev.lethe.client.guard.Rules;
import dev.lethe.client.guard.ToolGuard;
import dev.lethe.console.proxy.EgressProxy;
import dev.lethe.console.proxy.RestrictedHosts;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Location;
import dev.lethe.core.command.Subject;
import dev.lethe.jobs.LetheOptions;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Single requests about one person, through each interface that has them. At a size of n, the
 * person has n memories, and n other people have been erased.
 */
final class RequestTimes {
  private static final List<Integer> SIZES = List.of(100, 10_000);
  private static final Subject PERSON = Subject.of("ユキ@example.com");

  /** One memory in this many is shared, each with someone else, and has a copy in lineage. */
  private static final int SHARED_EVERY = 20;

  /** A request is repeated for this long, and at least once. */
  private static final double SECONDS_EACH = 0.7;

  private static final int THREAD = 7;
  private static final String MEMORY = "\"id\":\"note-";
  private static final String VALID = "\"valid\":true";
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A request's name, and a text that its answer must hold so many times. */
  private record Row(String name, String text, int times, Callable<String> request) {}

  private final Site site;
  private final ApiServer server;
  private final int size;

  private RequestTimes(Site site, ApiServer server, int size) {
    this.site = site;
    this.server = server;
    this.size = size;
  }

  static void run(Lab lab) throws Exception {
    CommandLineCost.script();
    HttpServer host =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    host.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    host.start();
    try {
      for (int size : SIZES) {
        run(lab, size, URI.create("http://127.0.0.1:" + host.getAddress().getPort() + "/"));
      }
    } finally {
      host.stop(0);
    }
  }

  private static void run(Lab lab, int size, URI host) throws Exception {
    try (Site site = Site.create(lab, Map.of(LetheOptions.GUARD_BUDGET.key(), "1000000"))) {
      site.options.putAll(Consoles.addUsers(site.store.db()));
      EgressProxy.Settings restricted =
          new EgressProxy.Settings(
              host.getHost(), 0, new RestrictedHosts(List.of("*")), List.of(), "", false);
      try (ApiServer server = new ApiServer(lab, site, "1 gb");
          ApiServer uncached = new ApiServer(lab, site, "0 b");
          EgressProxy proxy = new EgressProxy(site.store.backends(), restricted)) {
        RequestTimes times =
            new RequestTimes(site, server, Math.max(Corpus.THREADS, lab.scaled(size)));
        long erasure = times.fill(lab);
        for (Row row :
            Stream.of(
                    times.memories(uncached),
                    times.dossier(),
                    times.proofs(erasure),
                    times.guards(proxy.url(), host),
                    times.langChain4j())
                .flatMap(List::stream)
                .toList()) {
          lab.figures.put(row.name() + "_" + size + "_ms", millis(row));
        }
      }
    }
  }

  /** Returns the log index of a final erasure. */
  private long fill(Lab lab) throws Exception {
    site.preload(
        size,
        n -> {
          Command.Write write = Command.write(PERSON, Corpus.memory(n));
          return n % SHARED_EVERY == 0 ? write.sharedWith("friend-" + n) : write;
        });
    site.preload(size / SHARED_EVERY, n -> Command.lineage(PERSON, Location.of("crm", "row-" + n)));
    site.preload(size, Workload::erasure);
    site.startJob();
    site.awaitAnchored();
    long erasure = requireNonNull(server.client().send(Command.erase("gone")).certificate());
    lab.await(() -> site.count("open_erasures") == 0);
    lab.settle();
    return erasure;
  }

  private List<Row> memories(ApiServer uncached) {
    Map<String, Object> query = Map.of("embedding", Corpus.vector(size));
    Map<String, Object> thread = Map.of("thread", THREAD);
    return List.of(
        new Row("search_cold_http", MEMORY, 10, () -> post(uncached, "search", query)),
        new Row("search_http", MEMORY, 10, warm(http("search", query))),
        new Row(
            "search_filtered_http",
            MEMORY,
            Math.min(10, inThread()),
            http("search", Map.of("embedding", Corpus.vector(size), "filter", thread))),
        new Row("get_http", MEMORY, 1, http("memories/get", Map.of("id", Corpus.id(7)))),
        new Row("list_page_http", MEMORY, 100, http("memories/list", Map.of())),
        new Row("list_all_http", MEMORY, size, () -> listAll(Map.of())),
        new Row(
            "list_filtered_http",
            MEMORY,
            inThread(),
            () -> listAll(Map.of("filter", thread, "limit", 10))),
        new Row("recall_cli", MEMORY, size, about("recall")),
        new Row("export_http", MEMORY, size, http("subjects/export", Map.of())),
        new Row("export_cli", MEMORY, size, about("export")));
  }

  private int inThread() {
    return (int) IntStream.range(0, size).filter(n -> n % Corpus.THREADS == THREAD).count();
  }

  private List<Row> dossier() {
    String all = "\"memories\":" + size + ",";
    String part = "\"memories\":" + size / 4 + ",";
    int copies = size / SHARED_EVERY;
    return List.of(
        new Row("status_http", all, 1, http("subjects/status", Map.of())),
        new Row("status_cli", all, 1, about("status")),
        new Row("status_mcp", all, 1, tool("subject_status", "subject", PERSON.id())),
        new Row("footprint_http", "\"row-", copies, http("subjects/footprint", Map.of())),
        new Row("footprint_cli", "\"row-", copies, about("footprint")),
        new Row("dry_run_http", all, 1, http("erasures/preview", Map.of())),
        new Row("dry_run_cli", all, 1, about("erase", "--dry-run")),
        new Row(
            "dry_run_purpose_http",
            part,
            1,
            http("erasures/preview", Map.of("purposes", List.of(Corpus.PURPOSE)))),
        new Row(
            "dry_run_purpose_cli",
            part,
            1,
            about("erase", "--dry-run", "--purpose", Corpus.PURPOSE)));
  }

  private List<Row> proofs(long erasure) {
    String key = site.folder.verifierKeys().toString();
    String file = site.folder.certificates().resolve(erasure + ".json").toString();
    String log = site.folder.anchor().toString();
    String isFinal = "\"stage\":\"final\"";
    return List.of(
        new Row(
            "certificate_http", "\"proof\"", 2, () -> server.text("/v1/certificates/" + erasure)),
        new Row(
            "certificate_cli", isFinal, 1, () -> site.call("certificate", "" + erasure).output()),
        new Row("verify_cli", VALID, 1, offline("verify", file, "--key", key)),
        new Row("verify_mcp", VALID, 1, tool("check_certificate", "erasure", erasure)),
        new Row("verify_log_cli", VALID, 1, offline("log", "verify", log, "--key", key)),
        new Row("verify_log_mcp", VALID, 1, tool("verify_log", "from", 0)),
        new Row(
            "key_destroyed_mcp",
            "\"destroyed\":true",
            1,
            tool("confirm_key_destroyed", "erasure", erasure)),
        new Row(
            "sql_mcp",
            String.valueOf(size + 1),
            1,
            tool("run_sql", "sql", "SELECT count(*) FROM lethe.final_erasures")),
        new Row("list_erasures_http", isFinal, 100, () -> server.text("/v1/erasures?state=all")));
  }

  /** The guard's arguments have 5 characters for each unit of size, and the proxy's body 100. */
  private List<Row> guards(URI proxy, URI host) {
    String arguments = Corpus.text(new SplittableRandom(0), 5 * size);
    byte[] prompt = Corpus.text(new SplittableRandom(0), 100 * size).getBytes(UTF_8);
    AtomicInteger calls = new AtomicInteger();
    Function<String, String> tool =
        new ToolGuard(server.client()::send, Rules.DEFAULT.protecting(site.folder.root()))
            .wrap("note", text -> "ran");
    return List.of(
        new Row("guard_client", "ran", 1, () -> tool.apply(arguments + calls.incrementAndGet())),
        new Row(
            "guard_http",
            "\"allowed\":true",
            1,
            () ->
                post(
                    server,
                    "guard/check",
                    Map.of(
                        "session",
                        "run-" + calls.incrementAndGet(),
                        "tool",
                        "note",
                        "cwd",
                        "/",
                        "arguments",
                        Map.of("text", arguments)))),
        new Row("proxy_body", "204", 1, () -> forward(proxy, host, prompt, "nobody")),
        new Row(
            "proxy_subject",
            "204",
            1,
            warm(() -> forward(proxy, host, "hello".getBytes(UTF_8), PERSON.id()))));
  }

  /** These come last, since they change the person's memories. */
  private List<Row> langChain4j() {
    SubjectScope scope = SubjectScope.of(PERSON);
    LetheEmbeddingStore store = new LetheEmbeddingStore(server.client(), scope);
    LetheChatMemoryStore chats = new LetheChatMemoryStore(server.client(), id -> scope);
    Embedding query = Embedding.from(Corpus.vector(size));
    EmbeddingSearchRequest nearest = EmbeddingSearchRequest.builder().queryEmbedding(query).build();
    EmbeddingSearchRequest filtered =
        EmbeddingSearchRequest.builder()
            .queryEmbedding(query)
            .filter(MetadataFilterBuilder.metadataKey("thread").isEqualTo(THREAD))
            .build();
    Function<EmbeddingSearchRequest, String> search =
        request -> "+".repeat(store.search(request).matches().size());
    List<ChatMessage> messages =
        Collections.nCopies(size / 10, UserMessage.from(Corpus.text(new SplittableRandom(0), 200)));
    AtomicInteger removed = new AtomicInteger();
    return List.of(
        new Row("search_langchain4j", "+", nearest.maxResults(), () -> search.apply(nearest)),
        new Row(
            "search_filtered_langchain4j",
            "+",
            Math.min(filtered.maxResults(), inThread()),
            () -> search.apply(filtered)),
        new Row(
            "add_and_search_langchain4j",
            "+",
            nearest.maxResults(),
            () -> {
              store.add(query);
              return search.apply(nearest);
            }),
        new Row(
            "remove_and_search_langchain4j",
            "+",
            nearest.maxResults(),
            () -> {
              store.remove(Corpus.id(removed.incrementAndGet()));
              return search.apply(nearest);
            }),
        new Row(
            "chat_update_and_get_langchain4j",
            "+",
            messages.size(),
            () -> {
              chats.updateMessages("chat", messages);
              return "+".repeat(chats.getMessages("chat").size());
            }));
  }

  /** Returns the median time, and checks every answer. */
  private static double millis(Row row) throws Exception {
    List<Double> millis = new ArrayList<>();
    Pattern wanted = Pattern.compile(row.text(), Pattern.LITERAL);
    if (row.request() instanceof Warm) {
      row.request().call();
    }
    for (double spent = 0; spent < SECONDS_EACH; ) {
      long startNanos = System.nanoTime();
      String answer = row.request().call();
      double seconds = Figures.secondsSince(startNanos);
      Lab.expect(
          row.times(), wanted.matcher(answer).results().count(), row.text() + " in " + row.name());
      millis.add(1000 * seconds);
      spent += seconds;
    }
    return Figures.median(millis);
  }

  /** A request whose first call fills a cache, and is not timed. */
  private interface Warm extends Callable<String> {}

  private static Warm warm(Callable<String> request) {
    return request::call;
  }

  private String listAll(Map<String, Object> fields) throws IOException {
    StringBuilder pages = new StringBuilder();
    Map<String, Object> request = new HashMap<>(fields);
    Pattern next = Pattern.compile("\"next\":\"([^\"]+)\"}$");
    while (true) {
      String page = post(server, "memories/list", request);
      pages.append(page);
      Matcher cursor = next.matcher(page.substring(page.lastIndexOf(']')));
      if (!cursor.find()) {
        return pages.toString();
      }
      request.put("cursor", cursor.group(1));
    }
  }

  private Callable<String> http(String route, Map<String, Object> fields) {
    return () -> post(server, route, fields);
  }

  private static String post(ApiServer server, String route, Map<String, Object> fields)
      throws IOException {
    ObjectNode body = LetheApi.about(PERSON);
    fields.forEach(body::putPOJO);
    return server.text("/v1/" + route, JSON.writeValueAsBytes(body));
  }

  private Callable<String> tool(String name, String argument, Object value) {
    Map<String, Object> call = Map.of("name", name, "arguments", Map.of(argument, value));
    Map<String, Object> request =
        Map.of("jsonrpc", "2.0", "id", 1, "method", "tools/call", "params", call);
    return () ->
        server.post("/mcp", JSON.writeValueAsBytes(request)).at("/result/content/0/text").asText();
  }

  private Callable<String> about(String... arguments) {
    String[] all =
        Stream.concat(Stream.of(arguments), Stream.of("--subject", PERSON.id()))
            .toArray(String[]::new);
    return () -> site.call(all).output();
  }

  private static Callable<String> offline(String... arguments) {
    return () -> CommandLineCost.call("", arguments).output();
  }

  /** Returns the status of a request through the proxy. */
  private static String forward(URI proxy, URI host, byte[] body, String subject)
      throws IOException {
    Proxy through =
        new Proxy(Proxy.Type.HTTP, new InetSocketAddress(proxy.getHost(), proxy.getPort()));
    HttpURLConnection http = (HttpURLConnection) host.toURL().openConnection(through);
    http.setRequestProperty("Lethe-Subject", URLEncoder.encode(subject, UTF_8));
    http.setRequestProperty("Content-Type", "text/plain");
    http.setDoOutput(true);
    http.getOutputStream().write(body);
    http.getInputStream().close();
    return String.valueOf(http.getResponseCode());
  }
}
