package dev.lethe.store.drill;

import dev.lethe.embedded.KafkaBroker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;

/** One database server and one broker for all drills in this JVM. */
final class Shared {
  static final Path ROOT = folder();
  static final Databases DATABASES = new Databases(ROOT.resolve("postgres"));
  static final KafkaBroker KAFKA =
      KafkaBroker.start(ROOT.resolve("kafka"), 0, Map.of("log.flush.interval.messages", "1000000"));

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Shared::stop));
  }

  private Shared() {}

  private static Path folder() {
    try {
      return Files.createTempDirectory("lethe-drill");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void stop() {
    DATABASES.close();
    KAFKA.close();
    try {
      Utils.delete(ROOT.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
