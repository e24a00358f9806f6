package dev.lethe.chaos.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.jobs.LetheJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code mvn package} makes. Tagged, since {@code mvn test} has not made it. */
@Tag("outside")
class PackageTest {
  @Test
  void theJobJar_hasTheJobAndNoFlinkBrokerDatabaseServerOrConsole() throws IOException {
    try (JarFile jar = new JarFile(Shipped.jobJar().toFile())) {
      List<String> names = jar.stream().map(JarEntry::getName).toList();

      assertThat(jar.getManifest().getMainAttributes().getValue("Main-Class"))
          .isEqualTo(LetheJob.class.getName());
      assertThat(
              Stream.of(
                  "org/apache/kafka/clients/admin/Admin.class",
                  "org/postgresql/Driver.class",
                  "software/amazon/awssdk/services/sts/StsClient.class",
                  "software/amazon/msk/auth/iam/IAMLoginModule.class"))
          .allMatch(names::contains);
      Pattern unwanted =
          Pattern.compile(
              "org/apache/flink/(runtime|client)/.*|org/slf4j/.*"
                  + "|kafka/server/.*|scala/.*|postgres-.*\\.txz"
                  + "|dev/lethe/(cli|console|embedded)/.*|io/javalin/.*|org/eclipse/jetty/.*");
      assertThat(names.stream().filter(unwanted.asMatchPredicate())).isEmpty();
    }
  }

  @Test
  void thePackage_runsTheJobThroughALinkFromAPathWithSpaces(@TempDir Path dir) throws Exception {
    Path lethe = Shipped.install(dir);
    Files.writeString(
        dir.resolve("my commands.jsonl"),
        """
        {"type":"write","subject":"alice@example.com","text":"Allergic to peanuts"}
        {"type":"erase","subject":"alice@example.com"}
        """);

    Call run = Call.run(dir, lethe, "run", "my commands.jsonl", "--data", "my data");
    Call withoutJava = Call.run(dir, Map.of("JAVA_HOME", dir.toString()), List.of(lethe, "demo"));

    assertThat(run.succeeded())
        .containsSubsequence(
            "\"stored\"", "\"erased\"", "\"final\"", dir + "/my data/certificates");
    assertThat(withoutJava.status()).isEqualTo(2);
    assertThat(withoutJava.err()).contains("Install Java 17");
  }
}
