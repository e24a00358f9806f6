package dev.lethe.cli.stack;

/** How much of the stack a call needs. Each level includes the one before. */
public enum Level {
  DATABASE,
  SERVERS,
  JOB;

  boolean includes(Level other) {
    return compareTo(other) >= 0;
  }
}
