package dev.lethe.core.note;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.IntegrityException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The text of a signed note, and the trusted keys that were found to have signed it. */
public record Note(String text, List<VerifierKey> signedBy) {
  private static final String DASH = "\u2014";
  private static final int MAX_SIGNATURES = 100;

  /** Signs text that ends in a newline. */
  public static String sign(String text, List<? extends Signer> signers) {
    byte[] message = text.getBytes(UTF_8);
    StringBuilder note = new StringBuilder(text).append('\n');
    for (Signer signer : signers) {
      VerifierKey key = signer.verifierKey();
      byte[] signature = signer.sign(message);
      // A bad signature in write-once storage could never be taken back.
      if (!key.verifies(message, signature)) {
        throw new IntegrityException("the signer " + key.label() + " gave an invalid signature");
      }
      byte[] id = ByteBuffer.allocate(Integer.BYTES).putInt(key.id()).array();
      String encoded = StrictBase64.encode(VerifierKey.concat(id, signature));
      note.append(String.join(" ", DASH, key.name(), encoded)).append('\n');
    }
    return note.toString();
  }

  /** Needs one good signature by a trusted key, and no bad one. */
  public static Note open(String note, List<VerifierKey> trusted) {
    int split = note.lastIndexOf("\n\n");
    if (split < 0 || !note.endsWith("\n") || note.chars().anyMatch(c -> c < ' ' && c != '\n')) {
      throw new IntegrityException("the checkpoint is not a signed note");
    }
    String text = note.substring(0, split + 1);
    List<String> lines = note.substring(split + 2).lines().toList();
    if (lines.size() > MAX_SIGNATURES) {
      throw new IntegrityException("the checkpoint has over " + MAX_SIGNATURES + " signatures");
    }
    List<VerifierKey> signedBy = new ArrayList<>();
    for (String line : lines) {
      String[] parts = line.split(" ", -1);
      boolean shaped = parts.length == 3 && parts[0].equals(DASH) && VerifierKey.isName(parts[1]);
      byte[] bytes = shaped ? StrictBase64.decode(parts[2], "a signature") : new byte[0];
      if (bytes.length <= Integer.BYTES) {
        throw new IntegrityException("the checkpoint has a malformed signature line");
      }
      int id = ByteBuffer.wrap(bytes).getInt();
      byte[] signature = Arrays.copyOfRange(bytes, Integer.BYTES, bytes.length);
      for (VerifierKey key : trusted) {
        if (key.id() == id && key.name().equals(parts[1])) {
          if (!key.verifies(text.getBytes(UTF_8), signature)) {
            throw new IntegrityException(
                "the checkpoint's signature by " + key.label() + " is invalid");
          }
          signedBy.add(key);
        }
      }
    }
    if (signedBy.isEmpty()) {
      throw new IntegrityException("the checkpoint is not signed by a trusted key");
    }
    return new Note(text, signedBy);
  }
}
