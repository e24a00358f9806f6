package dev.lethe.core.command;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.lethe.core.IntegrityException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a command. It holds no personal data.
 *
 * @param memories how many distinct memories an erasure destroyed
 * @param certificate the log index of the erasure, or of its deferral
 * @param repeat whether its id was seen before, so that it changed nothing
 */
public record Result(
    Position position,
    @Nullable UUID ticket,
    Outcome outcome,
    @Nullable Reason reason,
    @Nullable Long memories,
    @Nullable Stage stage,
    @Nullable Long certificate,
    boolean repeat) {

  /** The {@code note} on an erasure that found nothing, which may mean a mistyped subject. */
  public static final String NOTHING_HELD = "no memories were held that this erasure covers";

  /** The answer to a command that is no repeat. */
  public Result(
      Position position,
      @Nullable UUID ticket,
      Outcome outcome,
      @Nullable Reason reason,
      @Nullable Long memories,
      @Nullable Stage stage,
      @Nullable Long certificate) {
    this(position, ticket, outcome, reason, memories, stage, certificate, false);
  }

  public static Result of(Position position, @Nullable UUID ticket, Outcome outcome) {
    return new Result(position, ticket, outcome, null, null, null, null);
  }

  /** Returns one line of JSON, without a line break. */
  public byte[] toJson() {
    return Json.object(this::writeFields);
  }

  /** Writes the fields that are present into an open object. */
  public void writeFields(JsonGenerator out) throws IOException {
    out.writeStringField("topic", position.topic());
    out.writeNumberField("partition", position.partition());
    out.writeNumberField("offset", position.offset());
    if (ticket != null) {
      out.writeStringField("ticket", ticket.toString());
    }
    out.writeStringField("outcome", outcome.wire());
    writeDetails(out);
    if (stage != null) {
      out.writeStringField("stage", stage.wire());
    }
    if (certificate != null) {
      out.writeNumberField("certificate", certificate);
    }
  }

  /** Writes what there is to say about the outcome. */
  public void writeDetails(JsonGenerator out) throws IOException {
    if (reason != null) {
      reason.writeFields(out);
    }
    if (memories != null) {
      out.writeNumberField("memories", memories);
      Json.writeOptional(out, "note", memories == 0 ? NOTHING_HELD : null);
    }
    if (repeat) {
      out.writeBooleanField("repeat", true);
      out.writeStringField("note", "this id was used before, so the command changed nothing");
    }
  }

  /**
   * Reverses {@link #toJson}, passing over fields that a later release adds.
   *
   * @throws IntegrityException if the bytes are not a result
   */
  public static Result parse(byte[] json) {
    try {
      Map<String, String> fields = scalars(json);
      String ticket = fields.get("ticket");
      String code = fields.get("code");
      String memories = fields.get("memories");
      String stage = fields.get("stage");
      String certificate = fields.get("certificate");
      return new Result(
          new Position(
              required(fields, "topic"),
              Integer.parseInt(required(fields, "partition")),
              Long.parseLong(required(fields, "offset"))),
          ticket == null ? null : UUID.fromString(ticket),
          Outcome.ofWire(required(fields, "outcome")),
          code == null ? null : new Reason(code, required(fields, "reason")),
          memories == null ? null : Long.valueOf(memories),
          stage == null ? null : Stage.ofWire(stage),
          certificate == null ? null : Long.valueOf(certificate),
          Boolean.parseBoolean(fields.get("repeat")));
    } catch (IOException | IllegalArgumentException e) {
      // Not chained: the bytes could be a command that was sent to the wrong topic.
      throw new IntegrityException("the record is not a result that this release can read");
    }
  }

  private static Map<String, String> scalars(byte[] json) throws IOException {
    Map<String, String> fields = new HashMap<>();
    try (JsonParser in = Json.FACTORY.createParser(json)) {
      in.nextToken();
      for (String key = in.nextFieldName(); key != null; key = in.nextFieldName()) {
        in.nextToken();
        fields.put(key, in.getValueAsString());
        in.skipChildren();
      }
    }
    return fields;
  }

  private static String required(Map<String, String> fields, String key) {
    String value = fields.get(key);
    if (value == null) {
      throw new IntegrityException("the record is not a result: it lacks '" + key + "'");
    }
    return value;
  }
}
