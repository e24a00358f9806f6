package dev.lethe.embedded;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class KafkaBrokerTest {
  private static final TopicPartition NOTES = new TopicPartition("notes", 0);

  @TempDir Path temp;

  @Test
  void recordsSurviveAKillAndThenAMoveToAnotherFolderAndPort() throws Exception {
    Path dir = temp.resolve("my data");
    try (OtherJvm jvm = new OtherJvm("kafka", dir)) {
      String servers = jvm.started();
      createTopic(servers);
      send(servers, "before the kill");
      assertThatThrownBy(() -> KafkaBroker.start(dir, 0)).hasMessageContaining("in use");
    }
    int oldPort;
    try (KafkaBroker broker = KafkaBroker.start(dir, 0)) {
      send(broker.bootstrapServers(), "after the kill");
      oldPort = broker.port();
    }
    Path moved = Files.move(dir, temp.resolve("moved"));
    try (ServerSocket taken = Loopback.bind(oldPort)) {
      assertThatThrownBy(() -> KafkaBroker.start(moved, taken.getLocalPort()))
          .hasMessageContaining("cannot listen on 127.0.0.1:" + oldPort);
      try (KafkaBroker broker = KafkaBroker.start(moved, 0)) {
        assertThat(read(broker.bootstrapServers(), 2))
            .containsExactly("before the kill", "after the kill");
      }
    }
  }

  @Test
  void recordOfEightMebibytesIsKeptUntilTrimmedAndThenLeavesTheDisk() throws Exception {
    String large = "marker--".repeat(1 << 20);
    try (KafkaBroker broker = KafkaBroker.start(temp, 0);
        Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()))) {
      createTopic(broker.bootstrapServers());
      send(broker.bootstrapServers(), large);
      assertThat(read(broker.bootstrapServers(), 1).get(0)).hasSameSizeAs(large);
      assertThat(onDisk("marker--")).isTrue();

      admin.deleteRecords(Map.of(NOTES, RecordsToDelete.beforeOffset(1))).all().get();

      await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> !onDisk("marker--"));
    }
  }

  private boolean onDisk(String text) throws IOException {
    try (Stream<Path> files = Files.list(temp.resolve("data").resolve(NOTES.toString()))) {
      for (Path file : files.toList()) {
        if (Files.readString(file, ISO_8859_1).contains(text)) {
          return true;
        }
      }
      return false;
    }
  }

  private static void createTopic(String servers) throws Exception {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", servers))) {
      admin.createTopics(List.of(new NewTopic(NOTES.topic(), 1, (short) 1))).all().get();
    }
  }

  private static void send(String servers, String value) throws Exception {
    Map<String, Object> config = Map.of("bootstrap.servers", servers, "max.request.size", 9 << 20);
    try (var producer =
        new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      producer.send(new ProducerRecord<>(NOTES.topic(), value)).get();
    }
  }

  private static List<String> read(String servers, int count) {
    Map<String, Object> config =
        Map.of("bootstrap.servers", servers, "group.id", "test", "auto.offset.reset", "earliest");
    try (var consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(NOTES.topic()));
      List<String> values = new ArrayList<>();
      while (values.size() < count) {
        consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
      }
      return values;
    }
  }
}
