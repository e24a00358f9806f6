package dev.lethe.store.commit;

import dev.lethe.core.input.InputPartition;
import dev.lethe.core.subject.Decision;
import dev.lethe.store.log.BundleRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * What phase 1 hands to phase 2.
 *
 * @param chunks loaded into the database, and not yet visible
 * @param changes in the order in which each subject's were decided
 * @param refusals whether a command was turned down; Kafka may then hold data of an erased subject
 */
public record Prepared(
    long fence,
    List<UUID> chunks,
    List<BundleRef> bundles,
    List<Decision.Changed> changes,
    Map<InputPartition, Span> spans,
    boolean refusals) {

  /** Joins what the writers prepared for one checkpoint. */
  public static Prepared join(List<Prepared> parts) {
    long fence = parts.get(0).fence;
    if (parts.stream().anyMatch(part -> part.fence != fence)) {
      throw new IllegalStateException("writers of two attempts met in one commit");
    }
    Map<InputPartition, Span> spans = new HashMap<>();
    parts.forEach(part -> part.spans.forEach((at, span) -> spans.merge(at, span, Span::union)));
    return new Prepared(
        fence,
        parts.stream().flatMap(part -> part.chunks.stream()).toList(),
        parts.stream().flatMap(part -> part.bundles.stream()).toList(),
        parts.stream().flatMap(part -> part.changes.stream()).toList(),
        spans,
        parts.stream().anyMatch(Prepared::refusals));
  }
}
