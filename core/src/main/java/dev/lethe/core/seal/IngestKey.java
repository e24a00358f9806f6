package dev.lethe.core.seal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Secret;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * The public half of an ingest key.
 *
 * @param id higher for each newer key, and under 2^53 so that every JSON reader keeps it exact
 * @param publicKey an X25519 public key
 */
public record IngestKey(long id, byte[] publicKey) {
  private static final String FORMAT = "lethe-ingest-key/1";

  /** Apart, so that only those who parse keys pay for loading the mapper. */
  private static final class Reader {
    static final ObjectMapper JSON = new ObjectMapper();
  }

  public IngestKey {
    if (!isId(id)) {
      throw new IntegrityException("an ingest key's id is between 0 and 2^53 - 1");
    }
    if (publicKey.length != Hpke.POINT_BYTES) {
      throw new IntegrityException("an ingest key has " + Hpke.POINT_BYTES + " bytes");
    }
  }

  /** Derives the public half from any secret, which stays the caller's to close. */
  public static IngestKey of(long id, Secret privateKey) {
    return new IngestKey(id, Hpke.publicKey(privateKey));
  }

  public byte[] toJson() {
    String key = Base64.getEncoder().encodeToString(publicKey);
    return ("{\"format\":\"" + FORMAT + "\",\"id\":" + id + ",\"publicKey\":\"" + key + "\"}")
        .getBytes(UTF_8);
  }

  /**
   * Reverses {@link #toJson}.
   *
   * @throws IntegrityException if the bytes are not an ingest key in a known format
   */
  public static IngestKey parse(byte[] json) {
    try {
      JsonNode key = Reader.JSON.readTree(json);
      JsonNode id = key.path("id");
      if (!key.path("format").asText().equals(FORMAT)
          || !id.isIntegralNumber()
          || !id.canConvertToLong()) {
        throw unreadable();
      }
      return new IngestKey(id.asLong(), Base64.getDecoder().decode(key.path("publicKey").asText()));
    } catch (IOException | IllegalArgumentException e) {
      throw unreadable();
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof IngestKey that
        && id == that.id
        && Arrays.equals(publicKey, that.publicKey);
  }

  @Override
  public int hashCode() {
    return 31 * Long.hashCode(id) + Arrays.hashCode(publicKey);
  }

  @Override
  public String toString() {
    return "IngestKey[id=" + id + "]";
  }

  static boolean isId(long id) {
    return id >>> 53 == 0;
  }

  private static IntegrityException unreadable() {
    return new IntegrityException("the record is not an ingest key in the format " + FORMAT);
  }
}
