package dev.lethe.core.note;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.LetheException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A C2SP checkpoint: one state of one log.
 *
 * @param origin the log's name, which is also the name of its keys
 * @param size the number of entries
 * @param root the RFC 6962 hash of those entries
 */
public record Checkpoint(String origin, long size, byte[] root) {
  /** Where a log serves its newest checkpoint. */
  public static final String PATH = "checkpoint";

  /** The longest signed checkpoint that is read. */
  public static final int MAX_NOTE_BYTES = 128 * 1024;

  private static final Pattern SIZE = Pattern.compile("0|[1-9][0-9]{0,17}");

  public Checkpoint {
    if (size < 0 || root.length != 32) {
      throw new IntegrityException("a checkpoint needs a size of 0 or more and a 32-byte root");
    }
  }

  /** Returns the signed note, having verified each signature in it. */
  public String sign(List<? extends Signer> signers) {
    if (signers.isEmpty() || signers.stream().anyMatch(s -> !owns(s.verifierKey()))) {
      throw new LetheException("a checkpoint of " + origin + " needs signing keys of that name");
    }
    return Note.sign(origin + "\n" + size + "\n" + StrictBase64.encode(root) + "\n", signers);
  }

  /**
   * Reads a signed checkpoint. One signature by a trusted key that is named after the log is
   * enough, and unknown keys are ignored; a bad signature by a trusted key fails.
   */
  public static Checkpoint verify(String note, List<VerifierKey> trusted) {
    if (note.length() > MAX_NOTE_BYTES) {
      throw new IntegrityException("the checkpoint is over " + MAX_NOTE_BYTES + " bytes long");
    }
    Note opened = Note.open(note, trusted);
    // Lines after the third are extensions, which other logs may have.
    List<String> lines = opened.text().lines().toList();
    if (lines.size() < 3 || lines.contains("") || !SIZE.matcher(lines.get(1)).matches()) {
      throw new IntegrityException("the signed note is not a checkpoint");
    }
    Checkpoint checkpoint =
        new Checkpoint(
            lines.get(0),
            Long.parseLong(lines.get(1)),
            StrictBase64.decode(lines.get(2), "the checkpoint's root"));
    if (opened.signedBy().stream().noneMatch(checkpoint::owns)) {
      throw new IntegrityException("the checkpoint's origin is not the name of its signing key");
    }
    return checkpoint;
  }

  /** Writes the report of a log that has passed a check into an open object. */
  public void writeValid(JsonGenerator out) throws IOException {
    out.writeBooleanField("valid", true);
    out.writeStringField("log", origin);
    out.writeNumberField("size", size);
    out.writeBinaryField("root", root);
  }

  private boolean owns(VerifierKey key) {
    return key.name().equals(origin);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Checkpoint that
        && origin.equals(that.origin)
        && size == that.size
        && Arrays.equals(root, that.root);
  }

  @Override
  public int hashCode() {
    return Objects.hash(origin, size, Arrays.hashCode(root));
  }

  @Override
  public String toString() {
    return origin + " " + size + " " + StrictBase64.encode(root);
  }
}
