package dev.lethe.console.proxy;

import dev.lethe.core.LetheException;
import dev.lethe.store.Backends;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.HostPort;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** One running proxy. */
public final class EgressProxy implements AutoCloseable {
  /** A model can think for minutes before it sends a byte. */
  static final Duration IDLE = Duration.ofMinutes(10);

  /** With the URL. Signed URLs and bearer tokens outgrow Jetty's 8 KiB. */
  static final int MAX_HEADER_BYTES = 64 << 10;

  private static final int MAX_THREADS = 64;

  /**
   * How to serve.
   *
   * @param port 0 for any free one
   * @param subjects the ids whose registered values are looked for in every request
   * @param tenant theirs, and that of a request that names none; empty for no tenant
   * @param tls whether requests go on to restricted hosts over TLS
   */
  public record Settings(
      String host,
      int port,
      RestrictedHosts restricted,
      List<String> subjects,
      String tenant,
      boolean tls) {
    @Override
    public String toString() {
      return "Settings";
    }
  }

  private final Server server;
  private final Registry registry;
  private final Decisions decisions;
  private final URI url;

  /** Starts listening. It only reads the database, and logs its decisions through Kafka. */
  public EgressProxy(Backends backends, Settings settings) {
    QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS);
    threads.setName("lethe proxy");
    server = new Server(threads);
    HttpConfiguration http = new HttpConfiguration();
    // No path is resolved here, so what one means is the destination's business.
    http.setUriCompliance(UriCompliance.UNSAFE);
    http.setRequestHeaderSize(MAX_HEADER_BYTES);
    http.setMaxResponseHeaderSize(MAX_HEADER_BYTES);
    http.setSendServerVersion(false);
    http.setSendDateHeader(false);
    ServerConnector connector = new ServerConnector(server, 1, 1, new HttpConnectionFactory(http));
    connector.setHost(settings.host());
    connector.setPort(settings.port());
    connector.setIdleTimeout(IDLE.toMillis());
    server.addConnector(connector);
    decisions = new Decisions(backends);
    registry = new Registry(backends);
    server.setHandler(new Inspector(settings, registry, decisions));
    String host = HostPort.normalizeHost(settings.host());
    try {
      server.start();
    } catch (Exception e) {
      close();
      throw new LetheException(
          "cannot listen on " + host + ":" + settings.port() + ": " + e.getMessage(), e);
    }
    url = URI.create("http://" + host + ":" + connector.getLocalPort());
  }

  public URI url() {
    return url;
  }

  @Override
  public void close() {
    LifeCycle.stop(server);
    decisions.close();
    registry.close();
  }
}
