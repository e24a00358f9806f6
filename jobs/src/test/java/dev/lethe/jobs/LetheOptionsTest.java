package dev.lethe.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class LetheOptionsTest {
  @Test
  void theReferencePageListsExactlyTheOptions() throws IOException {
    String page = Files.readString(Path.of("../docs/configuration.md"));

    List<String> listed =
        Pattern.compile("(?m)^\\| `(lethe\\.[a-z0-9.-]+)` \\|")
            .matcher(page)
            .results()
            .map(row -> row.group(1))
            .toList();

    assertThat(listed).containsExactlyInAnyOrderElementsOf(LetheOptions.keys());
  }
}
