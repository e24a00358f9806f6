package dev.lethe.store.subject;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.entry.Finding;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A person's latest probe results, from before their erasure and after it. */
public final class ProbeReport {
  private final long waiting;
  private final Map<String, ProbeTable.Latest> slots = new LinkedHashMap<>();

  private ProbeReport(long waiting, List<ProbeTable.Latest> oldestFirst) {
    this.waiting = waiting;
    for (ProbeTable.Latest latest : oldestFirst) {
      // A failure is of interest only until a later probe runs.
      slots.remove(ProbeTable.NOT_RUN);
      slots.put(latest.slot(), latest);
    }
  }

  public static ProbeReport of(Tx tx, List<Ref> ids) throws SQLException {
    long waiting =
        tx.number(
            "SELECT count(*) FROM lethe.open_probes WHERE ref = ANY (?::BYTEA[])",
            Column.bytes(Ref::bytes).of(ids));
    return new ProbeReport(waiting, ProbeTable.latest(tx, ids));
  }

  /** Returns how many probes have no result yet. */
  public long waiting() {
    return waiting;
  }

  /** Returns what the last probe to end found. */
  public Optional<Finding> last() {
    return slots.values().stream()
        .max(Comparator.comparingLong(ProbeTable.Latest::index))
        .map(latest -> latest.result().finding());
  }

  /** Writes the field {@code probes} into an open object, unless the person was never probed. */
  public void writeFields(JsonGenerator out) throws IOException {
    if (waiting == 0 && slots.isEmpty()) {
      return;
    }
    out.writeObjectFieldStart("probes");
    out.writeNumberField("waiting", waiting);
    for (ProbeTable.Latest latest : slots.values()) {
      out.writeObjectFieldStart(latest.slot());
      out.writeNumberField("entry", latest.index());
      out.writeStringField("at", latest.result().at());
      write(latest.result().finding(), out);
      out.writeEndObject();
    }
    out.writeEndObject();
  }

  private static void write(Finding finding, JsonGenerator out) throws IOException {
    out.writeStringField("outcome", finding.outcome());
    if (finding.cause() != null) {
      out.writeStringField("cause", finding.cause());
    }
    Finding.Scores scores = finding.scores();
    if (scores != null) {
      out.writeNumberField("score", scores.score());
      out.writeNumberField("control", scores.control());
      out.writeStringField("model", scores.model());
      out.writeNumberField("steps", scores.steps());
      out.writeNumberField("beam", scores.beam());
    }
    Finding.Attempt attempt = finding.attempt();
    if (attempt != null) {
      out.writeNumberField("erasure", attempt.erasure());
      out.writeStringField("stage", attempt.stage());
      out.writeNumberField("ciphertexts", attempt.ciphertexts());
      out.writeNumberField("keys", attempt.keys());
    }
  }
}
