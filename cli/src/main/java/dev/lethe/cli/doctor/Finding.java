package dev.lethe.cli.doctor;

import org.jspecify.annotations.Nullable;

/** What one check found. A check that passes has nothing else to say. */
public record Finding(String check, Status status, @Nullable String found, @Nullable String fix) {
  /** How much a finding matters. */
  public enum Status {
    OK,
    /** The job runs, with less protection than it could have. */
    WARNING,
    /** The job does not run, or a promise does not hold. */
    PROBLEM,
    /** It needs something that an earlier check found wanting. */
    SKIPPED
  }
}
