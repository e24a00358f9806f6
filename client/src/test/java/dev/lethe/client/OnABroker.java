package dev.lethe.client;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Topics;
import dev.lethe.embedded.KafkaBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One broker for a class, and topics with a stand-in for the job for each test. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class OnABroker {
  static final Duration LONG = Duration.ofSeconds(60);
  private static final AtomicInteger DEPLOYMENTS = new AtomicInteger();

  @TempDir static Path folder;
  static KafkaBroker broker;

  final Topics topics = new Topics("test" + DEPLOYMENTS.incrementAndGet());
  @AutoClose StandInJob job;

  @BeforeAll
  static void startBroker() {
    broker = KafkaBroker.start(folder, 0);
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @BeforeEach
  void createTopics() throws Exception {
    job = new StandInJob(kafka(), topics);
  }

  static Command write(String subject, int number) {
    return Command.write(subject, Memory.ofText("memory")).withId(Integer.toString(number));
  }

  static int number(StandInJob.Applied applied) {
    return Integer.parseInt(applied.command().header().id());
  }

  static Properties kafka() {
    Properties config = new Properties();
    config.put("bootstrap.servers", broker.bootstrapServers());
    config.put("enable.metrics.push", "false");
    return config;
  }
}
