package dev.lethe.store.finality;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Memory;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.store.Pause;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ClearInputTest {
  private static final InputPartition WRITES = new InputPartition(Lane.WRITES, 0);
  private static final Command ALICES = Command.write("alice", Memory.ofText("alice's"));

  @AutoClose final Site site = new Site();
  @AutoClose final Admin admin = Admin.create(site.kafka());

  @Test
  void clearRecordIsTrimmedAndTheEntrySaysNoLongerServed() {
    Steps job = site.start();
    site.send(Lane.WRITES, null, CommandWriter.toJson(ALICES));
    site.write("bob", "bob's");
    site.erase("alice");
    site.erase("bob");

    job.settle();

    assertThat(start()).as("trimmed no further than the clear record").isEqualTo(1);
    assertThat(input("alice")).isEqualTo("no longer served");
    assertThat(input("bob")).isEqualTo("destroyed");
  }

  @Test
  void clearRecordWithAWrongBasisCountsForItsSubjectAlone() {
    Steps job = site.start();
    site.send(Lane.WRITES, null, CommandWriter.toJson(ALICES.withBasis("consnet")));
    site.erase("alice");
    site.erase("bob");

    job.settle();

    assertThat(input("alice")).isEqualTo("no longer served");
    assertThat(input("bob")).isEqualTo("destroyed");
  }

  @Test
  void sealedRecordWithAKeyCountsAsClear() {
    Steps job = site.start();
    site.send(Lane.WRITES, "alice".getBytes(UTF_8), site.seal(ALICES));
    site.erase("alice");

    job.settle();

    assertThat(start()).isEqualTo(1);
    assertThat(input("alice")).isEqualTo("no longer served");
  }

  @Test
  void clearRecordThatNamesNobodyCountsForEveryone() {
    Steps job = site.start();
    site.send(Lane.WRITES, null, "{\"subject\":\"alice\",".getBytes(UTF_8));
    site.erase("alice");

    job.settle();

    assertThat(start()).isEqualTo(1);
    assertThat(input("alice")).isEqualTo("no longer served");
  }

  @Test
  void othersTopicIsNotTrimmedUntilAllowedAndHoldsUpOnlyTheClearSubject() {
    Pause.join(
        admin.createTopics(List.of(new NewTopic(site.topics.writes(), 1, (short) 1))).all(),
        "create");
    Steps job = site.start();
    site.send(Lane.WRITES, null, CommandWriter.toJson(ALICES));
    site.write("bob", "bob's");
    site.erase("alice");
    site.erase("bob");

    job.until(() -> blockedBy("alice").contains("lethe.input.own-topics"));
    assertThat(site.verdict("alice").stage()).isEqualTo("anchored");
    assertThat(input("bob")).isEqualTo("destroyed");
    assertThat(start()).isZero();

    site.ownsTopics = true;
    site.start().settle();
    assertThat(input("alice")).isEqualTo("no longer served");
  }

  @Test
  void anotherConsumerGroupIsNeverOvertaken() {
    Steps job = site.start();
    site.send(Lane.WRITES, null, CommandWriter.toJson(ALICES));
    follow(0);
    site.erase("alice");

    job.until(() -> blockedBy("alice").contains("consumer group analytics"));
    assertThat(start()).isZero();

    follow(1);
    job.settle();
    assertThat(start()).isEqualTo(1);
    assertThat(input("alice")).isEqualTo("no longer served");
  }

  @Test
  void clearWriteThatIsRefusedAfterTheErasureIsTrimmedToo() {
    Steps job = site.start();
    site.erase("alice");
    job.settle();

    site.send(Lane.WRITES, null, CommandWriter.toJson(ALICES));
    job.settle();

    assertThat(site.entries(Entry.Refused.class)).hasSize(1);
    assertThat(start()).isEqualTo(1);
  }

  private void follow(long offset) {
    TopicPartition partition = new TopicPartition(site.topics.writes(), 0);
    Pause.join(
        admin
            .alterConsumerGroupOffsets(
                "analytics", Map.of(partition, new OffsetAndMetadata(offset)))
            .all(),
        "commit");
  }

  private long start() {
    return site.store().kafka().starts(List.of(WRITES)).get(WRITES);
  }

  private String blockedBy(String subject) {
    return String.valueOf(site.status(subject).blockedBy());
  }

  private String input(String subject) {
    return site.verdict(subject).finality().input();
  }
}
