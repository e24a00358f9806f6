package dev.lethe.embedded;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Ports on the only address that the embedded servers listen on. */
public final class Loopback {
  public static final String HOST = "127.0.0.1";

  private static final int FIRST_PORT = 12_000;
  private static final int END_PORT = 32_000;
  private static final int TRIES = 20;

  /** A port stays free until its server has started, and must not be drawn again meanwhile. */
  private static final Set<Integer> DRAWN = ConcurrentHashMap.newKeySet();

  private Loopback() {}

  /** Returns the port once it is seen to be free, or some free port for 0. */
  public static int freePort(int port) throws IOException {
    try (ServerSocket socket = bind(port)) {
      return socket.getLocalPort();
    }
  }

  /** Listens on the port, or on some free port for 0. */
  public static ServerSocket bind(int port) throws IOException {
    // A port that the system picks is one that it may give to any connection before the server
    // that it is meant for has bound it. These lie below that range.
    for (int tries = 0; port == 0 && tries < TRIES; tries++) {
      int drawn = ThreadLocalRandom.current().nextInt(FIRST_PORT, END_PORT);
      try {
        if (DRAWN.add(drawn)) {
          return bind(drawn);
        }
      } catch (EmbeddedServerException taken) {
        // Try another.
      }
    }
    try {
      return new ServerSocket(port, 0, InetAddress.getAllByName(HOST)[0]);
    } catch (BindException e) {
      throw new EmbeddedServerException(
          "cannot listen on "
              + HOST
              + ":"
              + port
              + " ("
              + e.getMessage()
              + "): choose another port",
          e);
    }
  }
}
