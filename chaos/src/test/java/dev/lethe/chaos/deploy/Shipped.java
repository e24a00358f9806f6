package dev.lethe.chaos.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What {@code mvn package} has left in the checkout. */
final class Shipped {
  static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();

  private Shipped() {}

  static Path jobJar() throws IOException {
    return find("jobs/target", "lethe-jobs-*-flink.jar");
  }

  /** Unpacks the package under a path with spaces, and returns a relative link to its command. */
  static Path install(Path dir) throws Exception {
    Path archive = find("cli/target", "lethe-*.tar.gz");
    Path home = Files.createDirectories(dir.resolve("my programs"));
    Call.run(home, "tar", "-xzf", archive).succeeded();
    String name = archive.getFileName().toString().replace(".tar.gz", "");
    return Files.createSymbolicLink(
        Files.createDirectories(dir.resolve("bin")).resolve("lethe"),
        Path.of("../my programs", name, "bin/lethe"));
  }

  private static Path find(String folder, String glob) throws IOException {
    Path dir = Files.createDirectories(CHECKOUT.resolve(folder));
    try (DirectoryStream<Path> found = Files.newDirectoryStream(dir, glob)) {
      List<Path> files = new ArrayList<>();
      found.forEach(files::add);
      assertThat(files).as("%s/%s, which `mvn package` makes", folder, glob).hasSize(1);
      return files.get(0);
    }
  }
}
