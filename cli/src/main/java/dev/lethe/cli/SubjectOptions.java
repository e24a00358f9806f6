package dev.lethe.cli;

import dev.lethe.core.command.Subject;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a person. */
final class SubjectOptions {
  @Option(names = "--subject", required = true, paramLabel = "ID", description = "The person's id.")
  String id;

  @Option(names = "--tenant", paramLabel = "NAME", description = "Their tenant, if they have one.")
  @Nullable String tenant;

  Subject subject() {
    return Subject.of(tenant, id);
  }
}
