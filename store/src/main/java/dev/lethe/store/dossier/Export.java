package dev.lethe.store.dossier;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Header;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.subject.Memories;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The answer to a person who asks what is held about them (GDPR Article 15). */
public final class Export {
  public static final String FORMAT = "lethe-export/1";

  private final Instant now = Instant.ofEpochMilli(System.currentTimeMillis());
  private final String controller;
  private final Place logged;
  private final Dossier dossier;
  private final List<Memories.Version> memories;
  private final Erasures.@Nullable Status erasure;

  private record Snapshot(Dossier dossier, List<Memories.Version> memories) {}

  /** Returns the command that logs an export. It has no id, so each export gets an entry. */
  public static Command announcement(Subject subject) {
    return Command.order(Verb.EXPORT, subject);
  }

  /**
   * Reads everything, restricted or expired as it may be.
   *
   * @param announced the answer to {@link #announcement}, which comes once its entry is anchored
   */
  public Export(Store store, Subject subject, Result announced) {
    if (announced.outcome() != Outcome.APPLIED) {
      throw new LetheException("the export could not be logged, so nothing is given out");
    }
    Installation.checkCurrent(store);
    Ref ref = store.pepper().identify(subject).ref();
    Snapshot read =
        store
            .keyring()
            .read(
                (tx, paths) ->
                    new Snapshot(
                        Dossier.read(tx, paths, store, subject, ref),
                        Dossier.held(tx, paths, ref)));
    Long index = read.dossier().standing().current();
    Position at = announced.position();
    controller = store.policy().controller();
    logged = new Place(new InputPartition(Lane.COMMANDS, at.partition()), at.offset());
    dossier = read.dossier();
    memories = read.memories();
    erasure = index == null ? null : new Erasures(store).status(index);
  }

  /** Writes the document into an open object. */
  public void writeFields(JsonGenerator out) throws IOException {
    out.writeStringField("format", FORMAT);
    out.writeStringField("controller", controller);
    out.writeStringField("exportedAt", now.toString());
    out.writeStringField("loggedAs", logged.toString());
    out.writeStringField("subject", dossier.subject().id());
    if (!dossier.subject().tenant().isEmpty()) {
      out.writeStringField("tenant", dossier.subject().tenant());
    }
    dossier.writeFootprint(out, null);
    Json.writeObjects(out, "holds", dossier.holds(), (item, hold) -> hold.writeForSubject(item));
    dossier.writeRestriction(out);
    if (erasure != null) {
      out.writeObjectFieldStart("erasure");
      out.writeNumberField("erasure", erasure.index());
      out.writeStringField("stage", erasure.stage().wire());
      out.writeStringField("scope", erasure.scope().wire());
      out.writeStringField("receivedAt", erasure.receivedAt().toString());
      out.writeEndObject();
    }
    Json.writeObjects(out, "purposes", byPurpose(), Export::writePurpose);
    Json.writeObjects(out, "memories", memories, this::writeMemory);
  }

  private List<List<Memories.Version>> byPurpose() {
    return List.copyOf(
        memories.stream()
            .collect(Collectors.groupingBy(Export::purpose, TreeMap::new, Collectors.toList()))
            .values());
  }

  /** Sums up the memories of one purpose, which come oldest first. */
  private static void writePurpose(JsonGenerator out, List<Memories.Version> group)
      throws IOException {
    String purpose = purpose(group.get(0));
    out.writeStringField("purpose", purpose.isEmpty() ? null : purpose);
    Json.writeList(out, "bases", group.stream().map(Export::basis).distinct().sorted().toList());
    out.writeNumberField("memories", group.size());
    out.writeStringField("first", group.get(0).time().toString());
    out.writeStringField("last", group.get(group.size() - 1).time().toString());
  }

  private void writeMemory(JsonGenerator out, Memories.Version version) throws IOException {
    version.memory().writeFields(out);
    out.writeStringField("time", version.time().toString());
    out.writeStringField("basis", basis(version));
    if (version.shared()) {
      out.writeBooleanField("shared", true);
    }
    if (version.memory().hasExpired(now.toEpochMilli())) {
      out.writeBooleanField("expired", true);
    }
  }

  private static String purpose(Memories.Version version) {
    return Memory.canonicalPurpose(Objects.toString(version.memory().purpose(), ""));
  }

  private static String basis(Memories.Version version) {
    return Objects.toString(version.basis(), Header.UNSPECIFIED);
  }
}
