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
 * @param referred left to the committer, in each subject's order
 * @param refusals whether a command was turned down; Kafka may then hold data of an erased subject
 * @param heard the least that the operators had heard when they encrypted; see {@link Notices}
 */
public record Prepared(
    long fence,
    List<UUID> chunks,
    List<BundleRef> bundles,
    List<Decision.Referred> referred,
    Map<InputPartition, Span> spans,
    boolean refusals,
    long heard) {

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
        parts.stream().flatMap(part -> part.referred.stream()).toList(),
        spans,
        parts.stream().anyMatch(Prepared::refusals),
        parts.stream().mapToLong(Prepared::heard).min().orElseThrow());
  }
}
