package dev.lethe.chaos.proxy;

import dev.lethe.embedded.Loopback;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.util.IOUtils;

/** Forwards TCP connections between two loopback ports, from its first {@link #redirect} on. */
public abstract class Proxy implements AutoCloseable {
  private final ServerSocket server = Loopback.bind(0);
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private final AtomicLong injected = new AtomicLong();
  private volatile int target;

  Proxy() throws IOException {}

  /** Carries the bytes of one connection. When either direction returns, both are closed. */
  interface Pump {
    void run(Socket client, Socket upstream) throws IOException;
  }

  void forwardRequests(Socket client, Socket upstream) throws IOException {
    client.getInputStream().transferTo(upstream.getOutputStream());
  }

  void forwardAnswers(Socket client, Socket upstream) throws IOException {
    upstream.getInputStream().transferTo(client.getOutputStream());
  }

  final void listen() {
    spawn(
        () -> {
          try {
            while (true) {
              connect(server.accept());
            }
          } catch (IOException closed) {
            cutAll();
          }
        });
  }

  public final int port() {
    return server.getLocalPort();
  }

  /** Returns how often it has misbehaved. */
  public final long injected() {
    return injected.get();
  }

  /** Cuts every connection, and sends new ones to another port. */
  public final void redirect(int port) {
    target = port;
    cutAll();
  }

  /** Cuts every connection, and each new one until the next {@link #redirect}. */
  public final void disconnect() {
    redirect(0);
  }

  @Override
  public final void close() {
    IOUtils.closeQuietly(server);
  }

  final void countInjection() {
    injected.incrementAndGet();
  }

  private void cutAll() {
    open.forEach(this::cut);
  }

  private void cut(Socket socket) {
    IOUtils.closeQuietly(socket);
    open.remove(socket);
  }

  private void connect(Socket client) {
    open.add(client);
    int port = target;
    if (port == 0) {
      cut(client);
      return;
    }
    try {
      Socket upstream = new Socket(server.getInetAddress(), port);
      open.add(upstream);
      client.setTcpNoDelay(true);
      upstream.setTcpNoDelay(true);
      spawn(() -> pump(this::forwardRequests, client, upstream));
      spawn(() -> pump(this::forwardAnswers, client, upstream));
    } catch (IOException serverIsDown) {
      cut(client);
    }
  }

  private void pump(Pump pump, Socket client, Socket upstream) {
    try {
      pump.run(client, upstream);
    } catch (IOException oneSideWentAway) {
      // The other side learns of it below, as it would without a proxy.
    } finally {
      cut(client);
      cut(upstream);
    }
  }

  private static void spawn(Runnable work) {
    Thread thread = new Thread(work, "proxy");
    thread.setDaemon(true);
    thread.start();
  }
}
