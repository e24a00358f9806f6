package dev.lethe.chaos.rig;

import dev.lethe.embedded.KafkaBroker;
import java.nio.file.Path;
import java.util.Map;

/** Kafka in a JVM of its own. Its arguments are a folder and a port. */
public final class BrokerMain {
  private BrokerMain() {}

  public static void main(String[] args) throws InterruptedException {
    Map<String, String> settings =
        Map.of("broker.session.timeout.ms", "2000", "log.index.size.max.bytes", "65536");
    try (KafkaBroker unused =
        KafkaBroker.start(Path.of(args[0]), Integer.parseInt(args[1]), settings)) {
      Thread.currentThread().join();
    }
  }
}
