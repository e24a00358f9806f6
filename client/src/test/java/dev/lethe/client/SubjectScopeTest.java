package dev.lethe.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SubjectScopeTest {
  private static final SubjectScope ALICE = SubjectScope.of(" Alice@Example.com");
  private static final SubjectScope BOB = SubjectScope.of("bob");

  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final ExecutorService pool = SubjectScope.carrying(thread);

  @AfterEach
  void stop() throws InterruptedException {
    pool.shutdown();
    assertThat(pool.awaitTermination(10, TimeUnit.SECONDS)).isTrue();
  }

  @Test
  void aWrite_getsTheScopesTags_andKeepsItsOwnPurpose() {
    SubjectScope scope = ALICE.withBasis("consent").withPurpose("support");
    Memory memory = Memory.ofText("x");
    Function<String, Command> tagged =
        purpose ->
            Command.write("alice@example.com", memory.withPurpose(purpose)).withBasis("consent");

    assertThat(scope.write(memory)).isEqualTo(tagged.apply("support"));
    assertThat(scope.write(memory.withPurpose("ads"))).isEqualTo(tagged.apply("ads"));
  }

  @Test
  void anInnerScopeThatFails_givesWayToTheOuter_andThatToNone() {
    ALICE.run(
        () -> {
          assertThatThrownBy(() -> BOB.run(() -> List.of().get(0)))
              .isInstanceOf(IndexOutOfBoundsException.class);
          assertThat(SubjectScope.require()).isEqualTo(ALICE);
        });
    assertThatThrownBy(SubjectScope::require)
        .isInstanceOfSatisfying(Refused.class, e -> assertThat(e.code()).isEqualTo("untraced"));
  }

  @Test
  void tasksOnOneThread_eachHaveTheirSendersScope_andLeaveNoneBehind() throws Exception {
    Callable<Optional<SubjectScope>> look = SubjectScope::current;

    assertThat(ALICE.get(() -> pool.submit(look)).get()).contains(ALICE);
    assertThat(thread.submit(look).get()).isEmpty();
    assertThat(BOB.get(() -> pool.submit(look)).get()).contains(BOB);
    assertThat(pool.submit(look).get()).isEmpty();
    assertThat(
            ALICE
                .get(
                    () ->
                        CompletableFuture.supplyAsync(() -> 1, pool)
                            .thenApplyAsync(one -> SubjectScope.require(), pool))
                .get())
        .isEqualTo(ALICE);
  }

  @Test
  void aStageOnAScopesOwnExecutor_hasThatScope_whoeverCompletesTheFuture() throws Exception {
    CompletableFuture<Integer> shared = new CompletableFuture<>();
    Future<SubjectScope> seen = shared.thenApplyAsync(n -> SubjectScope.require(), ALICE.on(pool));

    BOB.run(() -> shared.complete(1));

    assertThat(seen.get()).isEqualTo(ALICE);
  }
}
