package dev.lethe.operators.flink;

/** The names of Lethe's metrics. None has a label that says anything about a person. */
public final class Metrics {
  public static final String STORED = "writesStored";
  public static final String REFUSED = "writesRefused";
  public static final String REJECTED = "recordsRejected";
  public static final String LIFECYCLE_COMMANDS = "lifecycleCommands";
  public static final String COMMIT_MILLIS = "lastCommitMillis";
  public static final String TRANSACTION_RETRIES = "transactionRetries";
  public static final String WORKER_FAILURES = "workerFailures";
  public static final String ANCHOR_LAG_SECONDS = "anchorLagSeconds";
  public static final String OLDEST_UNFINAL_SECONDS = "oldestUnfinalSeconds";

  private Metrics() {}
}
