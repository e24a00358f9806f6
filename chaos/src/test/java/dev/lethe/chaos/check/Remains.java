package dev.lethe.chaos.check;

import dev.lethe.chaos.rig.Rig;
import dev.lethe.chaos.workload.Script;
import dev.lethe.core.command.Subject;
import dev.lethe.core.input.Lane;
import dev.lethe.store.Store;
import dev.lethe.store.audit.Audit;
import dev.lethe.store.model.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Searches the files that the run left: both databases with their WAL, Kafka, the bucket, Flink.
 */
final class Remains {
  private final Rig rig;
  private final Store store;
  private final Violations violations;

  Remains(Rig rig, Store store, Violations violations) {
    this.rig = rig;
    this.store = store;
    this.violations = violations;
  }

  /** Looks for anyone's data in clear, and tries every living key on the last person erased. */
  void check(Model model) throws IOException {
    List<Path> paths = new ArrayList<>(rig.files());
    try (Stream<Path> partitions = Files.list(rig.kafkaFiles())) {
      partitions.filter(Files::isDirectory).forEach(paths::add);
    }
    Subject erased =
        model.erasures.values().stream()
            .filter(e -> model.isErased(e.subject()) && !e.writes().isEmpty())
            .reduce((earlier, later) -> later)
            .orElseThrow(() -> new IllegalStateException("the run erased nobody who had memories"))
            .subject();
    Audit.Report report = Audit.run(store, erased, List.of(Script.MARKER), paths, bytes -> {});
    violations.require(
        report.wrappedKeys() > 0, Promise.UNRECOVERABLE, "the search met no wrapped key at all");
    for (Audit.Finding finding : report.findings()) {
      if (!finding.kind().equals("clear-text")) {
        violations.add(Promise.UNRECOVERABLE, finding.toString());
      } else if (!isInput(finding.file())) {
        violations.add(Promise.NOTHING_CLEAR, finding.toString());
      }
    }
  }

  /** The workload itself put clear records there. */
  private boolean isInput(String file) {
    return Stream.of(Lane.values())
        .map(lane -> rig.kafkaFiles().resolve(lane.topic(store.policy().topics())) + "-")
        .anyMatch(file::startsWith);
  }
}
