package dev.lethe.cli.job;

import java.util.Optional;
import java.util.stream.Stream;

/** The parts of the job that write to the database on a command's way, known by their threads. */
enum Phase {
  KEYS("Subject lifecycle"),
  LOAD("lethe-loader"),
  COMMIT("Phase 2");

  private final String thread;

  Phase(String thread) {
    this.thread = thread;
  }

  static Optional<Phase> current() {
    return Stream.of(values()).filter(Phase::isCurrent).findFirst();
  }

  boolean isCurrent() {
    return Thread.currentThread().getName().startsWith(thread);
  }
}
