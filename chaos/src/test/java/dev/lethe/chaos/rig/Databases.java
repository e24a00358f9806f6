package dev.lethe.chaos.rig;

import java.io.IOException;

/** Database servers that together survive the loss of one. */
public interface Databases extends AutoCloseable {
  /** Returns the port of the server that clients should use now. */
  int port();

  String name();

  String user();

  String password();

  /** Kills the server in use with SIGKILL, and returns once another can be used. */
  void failOver() throws Exception;

  /** Starts the servers that are missing. */
  void mend() throws Exception;

  @Override
  void close() throws IOException;
}
