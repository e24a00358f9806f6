package dev.lethe.console;

import dev.lethe.client.guard.Rules;
import dev.lethe.console.access.StorePool;
import dev.lethe.console.access.TokenFile;
import dev.lethe.console.http.CommandRoutes;
import dev.lethe.console.http.ContainedRoutes;
import dev.lethe.console.http.ErasureRoutes;
import dev.lethe.console.http.EventRoutes;
import dev.lethe.console.http.Gate;
import dev.lethe.console.http.GuardRoutes;
import dev.lethe.console.http.LogRoutes;
import dev.lethe.console.http.McpRoutes;
import dev.lethe.console.http.MemoryRoutes;
import dev.lethe.console.http.Route;
import dev.lethe.console.http.SiteRoutes;
import dev.lethe.console.http.SubjectRoutes;
import dev.lethe.console.mcp.Forensics;
import dev.lethe.console.mcp.ForensicsServer;
import dev.lethe.console.search.MemoryCache;
import dev.lethe.console.search.TextModel;
import dev.lethe.core.LetheException;
import dev.lethe.store.Backends;
import dev.lethe.store.db.Connector;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.http.HttpResponseException;
import io.javalin.util.JavalinException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** One server. It keeps nothing of its own, so any number may serve one installation. */
public final class Console implements AutoCloseable {
  private static final int MAX_THREADS = 200;

  /**
   * How to serve.
   *
   * @param port 0 for any free one
   * @param requestsPerSecond for each token, and for each address without one
   */
  public record Settings(
      String host,
      int port,
      Path tokens,
      int requestsPerSecond,
      int connections,
      long cacheBytes,
      String model,
      Rules guard) {}

  private final Deque<Runnable> closers = new ConcurrentLinkedDeque<>();
  private final List<Route> routes = new ArrayList<>();
  private final MemoryCache cache;
  private final URI url;

  /**
   * Starts listening. The database may come up later: until then, reads get 503.
   *
   * @param auditor for the SQL that MCP clients send
   */
  public Console(Backends backends, Connector auditor, Settings settings) {
    TokenFile tokens = new TokenFile(settings.tokens());
    if (tokens.list().isEmpty()) {
      throw new LetheException(settings.tokens() + " has no token; `lethe token create` adds one");
    }
    QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS);
    threads.setName("lethe http");
    try {
      StorePool stores = new StorePool(backends, settings.connections());
      closers.push(stores::close);
      cache = new MemoryCache(stores, settings.cacheBytes(), UnaryOperator.identity());
      closers.push(cache::close);
      TextModel model = new TextModel(settings.model());
      closers.push(model::close);
      LogRoutes log = new LogRoutes(backends);
      closers.push(log::close);
      CommandRoutes commands = new CommandRoutes(backends, stores, threads);
      closers.push(commands::close);
      EventRoutes events = new EventRoutes(stores);
      Stream.of(
              commands.routes(),
              new MemoryRoutes(cache, model).routes(),
              new ErasureRoutes(stores).routes(),
              new SubjectRoutes(backends, stores, commands).routes(),
              new ContainedRoutes(stores, commands).routes(),
              new GuardRoutes(commands, settings.guard()).routes(),
              events.routes(),
              log.routes(),
              new McpRoutes(new ForensicsServer(new Forensics(backends, stores, auditor))).routes(),
              new SiteRoutes(stores, backends.policy()).routes())
          .forEach(routes::addAll);
      Gate gate = new Gate(tokens, settings.requestsPerSecond());
      Javalin server = Javalin.create(config -> configure(config, threads, gate));
      url = listen(server, settings);
      closers.push(server::stop);
      closers.push(events::close);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  public URI url() {
    return url;
  }

  /** Returns the operations that {@code openapi.json} describes. */
  public List<Route> routes() {
    return List.copyOf(routes);
  }

  /** Returns an estimate of the plaintext that the server holds. */
  public long cachedBytes() {
    return cache.bytes();
  }

  @Override
  public void close() {
    for (Runnable closer; (closer = closers.poll()) != null; ) {
      closer.run();
    }
  }

  private void configure(JavalinConfig config, QueuedThreadPool threads, Gate gate) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.jetty.threadPool = threads;
    // The length of a compressed answer tells an eavesdropper about the memories in it.
    config.http.compressionStrategy = CompressionStrategy.NONE;
    config.routes.before(Gate::harden);
    config.routes.exception(Exception.class, Gate::refuse);
    config.routes.exception(HttpResponseException.class, Gate::refuse);
    List<Route> all = new ArrayList<>(routes);
    Collections.addAll(all, McpRoutes.noStream(), SiteRoutes.pages());
    for (Route route : all) {
      config.routes.addHttpHandler(route.method(), route.path(), http -> gate.pass(route, http));
      if (route.roles().isEmpty()) {
        // Javalin would answer 200 unasked, which a load balancer takes for health.
        config.routes.head(route.path(), http -> gate.pass(route, http));
      }
    }
  }

  private static URI listen(Javalin server, Settings settings) {
    String host = settings.host();
    try {
      server.start(host, settings.port());
    } catch (JavalinException e) {
      throw new LetheException(
          "cannot listen on " + host + ":" + settings.port() + ": " + e.getMessage(), e);
    }
    return URI.create(
        "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + server.port());
  }
}
