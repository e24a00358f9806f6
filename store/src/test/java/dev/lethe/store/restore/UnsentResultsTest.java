package dev.lethe.store.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Result;
import dev.lethe.store.commit.ResultRelay;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;

class UnsentResultsTest {
  @Test
  void resultsThatWereLostWithTheDatabaseAreSentAndThoseAlreadySentAreNot() {
    try (Site site = new Site()) {
      Steps job = site.start();
      String backup = site.backup();
      site.erase("ann");
      long anchored = job.commit().anchor();
      new ResultRelay(job.store()).step(anchored);
      site.write("ann", "too late");
      site.erase("ann");
      site.send(Command.reopen("ann"));
      job.commit().anchor();
      site.load(backup);

      Restore.run(site.store(), (done, total) -> {});

      assertThat(results(site))
          .extracting(Result::outcome)
          .containsExactly(
              Outcome.ERASED, Outcome.REFUSED, Outcome.ALREADY_ERASED, Outcome.APPLIED);
    }
  }

  private static List<Result> results(Site site) {
    TopicPartition topic = new TopicPartition(site.topics.results(), 0);
    try (var consumer =
        new KafkaConsumer<>(
            site.kafka(), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(List.of(topic));
      consumer.seekToBeginning(List.of(topic));
      long end = consumer.endOffsets(List.of(topic)).get(topic);
      List<Result> results = new ArrayList<>();
      while (results.size() < end) {
        consumer
            .poll(Duration.ofSeconds(1))
            .forEach(record -> results.add(Result.parse(record.value())));
      }
      return results;
    }
  }
}
