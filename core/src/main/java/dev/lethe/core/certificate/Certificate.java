package dev.lethe.core.certificate;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Json;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.note.StrictBase64;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/**
 * Log entries about one erasure, with what proves them. It means nothing until {@link Verifier} has
 * checked it.
 *
 * @param subjectSalt lets the holder tie the erasure to a subject id
 * @param checkpoint the signed note
 */
public record Certificate(byte[] subjectSalt, String checkpoint, List<Entry> entries) {
  public static final String FORMAT = "lethe-certificate/1";

  /** The longest certificate that is read. */
  public static final int MAX_BYTES = 1 << 20;

  /** A log entry as stored, and its inclusion proof. */
  public record Entry(long index, byte[] entry, List<byte[]> proof) {}

  public Certificate {
    entries = List.copyOf(entries);
  }

  /**
   * Collects the entries and their proofs.
   *
   * @param note the signed form of the log's checkpoint
   * @param indexes the erasure's, then its final entry's if there is one
   */
  public static Certificate assemble(
      TiledLog log, String note, byte[] subjectSalt, long... indexes) {
    return new Certificate(
        subjectSalt,
        note,
        Arrays.stream(indexes)
            .mapToObj(index -> new Entry(index, log.entry(index), log.inclusionProof(index)))
            .toList());
  }

  /** Checks the form only. Unknown and repeated fields are refused. */
  public static Certificate parse(byte[] json) {
    if (json.length > MAX_BYTES) {
      throw new IntegrityException("the certificate is over " + MAX_BYTES + " bytes long");
    }
    Fields fields = Fields.parse("the certificate", json);
    if (!fields.text("format").equals(FORMAT)) {
      throw fields.invalid("format", FORMAT);
    }
    fields.allowOnly("format", "subjectSalt", "checkpoint", "entries");
    return new Certificate(
        fields.bytes("subjectSalt"),
        fields.text("checkpoint"),
        fields.objects("entries", "an item of \"entries\"").stream()
            .map(Certificate::entry)
            .toList());
  }

  /** Returns one line of UTF-8, without a line break. */
  public byte[] toJson() {
    return Json.object(
        out -> {
          out.writeStringField("format", FORMAT);
          out.writeBinaryField("subjectSalt", subjectSalt);
          out.writeStringField("checkpoint", checkpoint);
          Json.writeObjects(out, "entries", entries, Certificate::write);
        });
  }

  private static void write(JsonGenerator out, Entry entry) throws IOException {
    out.writeNumberField("index", entry.index());
    out.writeBinaryField("entry", entry.entry());
    Json.writeStrings(out, "proof", entry.proof().stream().map(StrictBase64::encode));
  }

  private static Entry entry(Fields item) {
    item.allowOnly("index", "entry", "proof");
    return new Entry(item.count("index"), item.bytes("entry"), item.bytesList("proof"));
  }
}
