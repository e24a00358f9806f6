package dev.lethe.chaos.fault;

import dev.lethe.chaos.proxy.HttpProxy.Health;
import dev.lethe.chaos.rig.ReplicatedPostgres;
import dev.lethe.chaos.rig.Rig;
import dev.lethe.chaos.rig.WallClock;
import dev.lethe.store.Pause;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;

/** Every kind of fault. docs/reliability.md describes them. */
public enum Fault {
  KILL_TASKMANAGER(Crashes::killTaskManager),
  KILL_JOBMANAGER(Crashes::killJobManager),
  KILL_BROKER(Crashes::killBroker),
  KILL_PRIMARY(Crashes::killDatabase),
  KILL_COCKROACH_NODE(Crashes::killDatabase),
  PAUSE_TASKMANAGER(Crashes::pauseTaskManager),
  TWO_JOBS(Crashes::runTwice),
  PILE_UP(Crashes::pileUp),
  CUT_COMMITS(Outages::cutCommits),
  CONFLICT_STORM(Outages::raiseConflicts),
  BUCKET_DOWN(scene -> Outages.bucket(scene, Health.DOWN)),
  BUCKET_SLOW(scene -> Outages.bucket(scene, Health.SLOW)),
  BUCKET_THROTTLING(scene -> Outages.bucket(scene, Health.THROTTLING)),
  VAULT_DOWN(scene -> Outages.vault(scene, Health.DOWN)),
  VAULT_SLOW(scene -> Outages.vault(scene, Health.SLOW)),
  VAULT_THROTTLING(scene -> Outages.vault(scene, Health.THROTTLING)),
  OLD_SAVEPOINT(Restarts::fromOldSavepoint),
  NO_STATE(Restarts::fromNoState),
  NEW_JOB_ID(Restarts::underNewId),
  RESCALE(Restarts::rescaled),
  RECREATE_TOPIC(TopicChanges::recreate),
  ADD_PARTITION(TopicChanges::addPartition),
  IDLE_PARTITION(TopicChanges::idlePartition),
  DATABASE_DISK_FULL(Machines::fillDatabaseDisk),
  CHECKPOINT_DISK_FULL(Machines::fillCheckpointDisk),
  CLOCK_JUMP(Machines::jumpClock),
  CHANGE_UNSIGNED_ENTRY(Tampering::changeUnsignedEntry),
  CHANGE_SIGNED_ENTRY(Tampering::changeSignedEntry),
  REORDER_LOG(Tampering::reorderUnsignedEntries),
  TRUNCATE_LOG(Tampering::truncateLog),
  SWAP_CIPHERTEXT(Tampering::swapCiphertext),
  OLD_DATABASE(Tampering::rollBackDatabase);

  private static final int MAX_DELAY_MS = 500;

  @SuppressWarnings("ImmutableEnumChecker") // No injection has state.
  private final Injection injection;

  Fault(Injection injection) {
    this.injection = injection;
  }

  private interface Injection {
    Duration run(Scene scene) throws Exception;
  }

  /**
   * Injects the fault at a random moment, sees the job through it, and returns the recovery time.
   */
  public Duration inject(Scene scene) throws Exception {
    Pause.sleep(Duration.ofMillis(scene.random.nextInt(MAX_DELAY_MS)));
    return injection.run(scene);
  }

  /** Returns why it cannot be injected here, if it cannot. */
  public Optional<String> obstacle(Rig rig) {
    boolean postgres = rig.databases() instanceof ReplicatedPostgres;
    Optional<String> noPostgres = unless(postgres, "it is written for PostgreSQL");
    Optional<String> noDisk =
        unless(rig.checkpointDisk().canFill(), "this user may not mount a tmpfs");
    return switch (this) {
      case KILL_COCKROACH_NODE -> unless(!postgres, "no binary was given with --cockroach");
      case KILL_PRIMARY, CHANGE_UNSIGNED_ENTRY, CHANGE_SIGNED_ENTRY, REORDER_LOG, OLD_DATABASE ->
          noPostgres;
      case DATABASE_DISK_FULL -> noPostgres.or(() -> noDisk);
      case CHECKPOINT_DISK_FULL -> noDisk;
      case CLOCK_JUMP -> unless(WallClock.library().isPresent(), "libfaketime is not installed");
      default -> Optional.empty();
    };
  }

  /** Returns its name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static Optional<String> unless(boolean possible, String obstacle) {
    return possible ? Optional.empty() : Optional.of(obstacle);
  }
}
