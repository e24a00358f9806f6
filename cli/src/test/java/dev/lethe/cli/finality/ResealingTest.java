package dev.lethe.cli.finality;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.rig.Rig;
import dev.lethe.client.LetheClient;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Result;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.seal.Opener;
import dev.lethe.store.Pause;
import dev.lethe.store.finality.Step;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ResealingTest {
  private static final Semaphore GATE = new Semaphore(0);
  private static final AtomicBoolean SHUT = new AtomicBoolean();

  @AutoClose final Rig rig = new Rig();

  /** Holds up one record that is already sealed, as a paused producer would. */
  public static final class Stall implements ProducerInterceptor<byte[], byte[]> {
    @Override
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
      if (SHUT.getAndSet(false)) {
        GATE.acquireUninterruptibly();
      }
      return record;
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  @Test
  void commandsSealedToAKeyThatARotationDestroysAreSentAgainInOrder() {
    rig.prepare().start(2);
    Properties settings = rig.backends().kafka();
    settings.setProperty("interceptor.classes", Stall.class.getName());
    try (LetheClient client = new LetheClient(settings, rig.topics())) {
      rig.answer(client.sendInOrder(Command.write("alice", Memory.ofText("first"))));
      for (int round = 1; round <= 2; round++) {
        SHUT.set(true);
        List<CompletableFuture<Result>> sent =
            Stream.of(
                    Command.write("alice", Memory.ofText("before")),
                    Command.erase("alice"),
                    Command.reopen("alice"),
                    Command.write("alice", Memory.ofText("after " + round)))
                .map(client::sendInOrder)
                .toList();
        try {
          rig.await("the stall", () -> !SHUT.get());
          rig.awaitRotation(rig.requestRotation(), Step.DESTROYING);
          Pause.sleep(Opener.CACHE_LIFE);
        } finally {
          GATE.release();
        }

        List<Result> results = sent.stream().map(rig::answer).toList();
        assertThat(results)
            .extracting(Result::outcome)
            .containsExactly(Outcome.STORED, Outcome.ERASED, Outcome.APPLIED, Outcome.STORED);
        assertThat(results.get(1).memories()).isEqualTo(2);
        assertThat(rig.texts("alice")).containsExactly("after " + round);
      }
    }
    assertThat(rig.entries(Entry.Rejected.class))
        .hasSizeGreaterThanOrEqualTo(2)
        .allMatch(entry -> entry.code().equals(Reason.INGEST_KEY_DESTROYED));
  }
}
