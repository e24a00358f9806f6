package dev.lethe.cli.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.rig.Rig;
import dev.lethe.store.db.Dialect;
import dev.lethe.store.drill.Faults;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Commits that fail, or seem to. */
class DatabaseFaultsTest {
  @AutoClose final Rig rig = new Rig();
  private final Workload workload = new Workload(rig);

  /** The job has no restarts here, so it must get through by retrying alone. */
  @ParameterizedTest
  @EnumSource(Dialect.class)
  void everyTransactionFailingWith40001And40003_isAppliedOnce(Dialect dialect) {
    Set<Phase> hit = ConcurrentHashMap.newKeySet();
    ThreadLocal<AtomicInteger> tries = ThreadLocal.withInitial(AtomicInteger::new);
    onCommit(
        (phase, commit) -> {
          switch (tries.get().getAndIncrement() % 4) {
            case 0 -> throw new SQLException("injected conflict", "40001");
            case 1 -> throw new SQLException("injected, and not applied", "40003");
            case 2 -> {
              commit.proceed();
              hit.add(phase);
              throw new SQLException("injected, and applied", "40003");
            }
            default -> commit.proceed();
          }
        });
    rig.set("lethe.database.dialect", dialect.name()).start(2);

    workload.send(400).check();
    workload.send(400).eraseAllAndCheck();

    assertThat(hit).containsExactlyInAnyOrder(Phase.values());
  }

  @Test
  void aTaskThatDiesOnEitherSideOfItsCommit_losesAndRepeatsNothing() {
    record Crash(Phase phase, boolean applied) {}
    AtomicReference<Crash> armed = new AtomicReference<>();
    onCommit(
        (phase, commit) -> {
          Crash crash = armed.get();
          boolean dies =
              crash != null && crash.phase() == phase && armed.compareAndSet(crash, null);
          if (!dies || crash.applied()) {
            commit.proceed();
          }
          if (dies) {
            throw new SQLException("injected, and not worth a retry", "XX000");
          }
        });
    rig.set("restart-strategy.type", "fixed-delay")
        .set("restart-strategy.fixed-delay.attempts", "10")
        .set("restart-strategy.fixed-delay.delay", "10 ms")
        .start(2);
    workload.send(200).check();

    for (Crash crash :
        List.of(
            new Crash(Phase.LOAD, true),
            new Crash(Phase.COMMIT, false),
            new Crash(Phase.COMMIT, true))) {
      armed.set(crash);
      workload.send(200).check();
      assertThat(armed).hasValue(null);
    }

    workload.eraseAllAndCheck();
    assertThat(rig.number("SELECT count(*) FROM lethe.attempts")).isGreaterThanOrEqualTo(4);
  }

  private interface CommitFault {
    void commit(Phase phase, Faults.Call commit) throws Throwable;
  }

  private void onCommit(CommitFault fault) {
    rig.hooks()
        .onCommit(
            (real, commit) -> {
              if (Phase.current().isEmpty()) {
                commit.proceed();
              } else {
                fault.commit(Phase.current().get(), commit);
              }
            });
  }
}
