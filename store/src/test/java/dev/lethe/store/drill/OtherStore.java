package dev.lethe.store.drill;

import java.util.Map;

/**
 * A real server on loopback for an adapter to erase from. It keeps its port and data if stopped.
 */
public interface OtherStore extends AutoCloseable {
  /** Returns the settings that reach it: {@code url}, {@code user} and {@code password-file}. */
  Map<String, String> connection();

  void stop();

  /** Starts it again after {@link #stop}, and returns when it answers. */
  void restart();

  @Override
  default void close() {
    stop();
  }
}
