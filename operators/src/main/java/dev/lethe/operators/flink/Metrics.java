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
  public static final String OLDEST_REQUEST_SECONDS = "oldestRequestSeconds";
  public static final String OPEN_ERASURES = "openErasures";
  public static final String INPUT_LAG_SECONDS = "inputLagSeconds";
  public static final String BACKLOG_RECORDS = "backlogRecords";
  public static final String RESULT_LAG_SECONDS = "resultLagSeconds";
  public static final String LOCK_SECONDS_LEFT = "lockSecondsLeft";
  public static final String RESULTS = "results";
  public static final String LATENCY_MILLIS = "latencyMillis";
  public static final String CACHE_HITS = "cacheHits";
  public static final String CACHE_MISSES = "cacheMisses";
  public static final String PROBES_SCORED = "probesScored";
  public static final String PROBES_UNSCORED = "probesUnscored";
  public static final String PROBES_SHED = "probesShed";
  public static final String PROBES_RECOVERED = "probesRecovered";
  public static final String PROBES_IN_FLIGHT = "probesInFlight";
  public static final String VAULT_CALLS = "vaultCalls";
  public static final String BUCKET_CALLS = "bucketCalls";

  private Metrics() {}
}
