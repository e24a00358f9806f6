package dev.lethe.core.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.IntegrityException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.text.Normalizer;
import java.time.Instant;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The content of a write.
 *
 * @param embedding little-endian float32, bit for bit; shared, not copied
 * @param metadata the text of a JSON object
 * @param expiresMs when it stops being read and is destroyed, in epoch milliseconds
 */
public record Memory(
    @Nullable String id,
    @Nullable String text,
    byte @Nullable [] embedding,
    @Nullable String metadata,
    @Nullable String purpose,
    @Nullable String model,
    @Nullable Long expiresMs) {
  private static final byte VERSION = 1;
  private static final int PARTS = 8;

  public Memory {
    if (expiresMs != null) {
      Times.checkRange(Field.EXPIRES, expiresMs);
    }
  }

  /** A memory that does not expire. */
  public Memory(
      @Nullable String id,
      @Nullable String text,
      byte @Nullable [] embedding,
      @Nullable String metadata,
      @Nullable String purpose,
      @Nullable String model) {
    this(id, text, embedding, metadata, purpose, model, null);
  }

  /**
   * A memory as it is stored.
   *
   * @param basis the legal basis of its write, if one was given
   */
  public record Filed(Memory memory, @Nullable String basis) {}

  public static Memory ofText(String text) {
    return new Memory(null, text, null, null, null, null);
  }

  public static Memory ofEmbedding(float... vector) {
    return new Memory(null, null, Embeddings.toBytes(vector), null, null, null);
  }

  public static Memory ofMetadata(String jsonObject) {
    return new Memory(null, null, null, jsonObject, null, null);
  }

  public Memory withId(@Nullable String id) {
    return new Memory(id, text, embedding, metadata, purpose, model, expiresMs);
  }

  public Memory withEmbedding(float... vector) {
    return new Memory(id, text, Embeddings.toBytes(vector), metadata, purpose, model, expiresMs);
  }

  public Memory withoutEmbedding() {
    return new Memory(id, text, null, metadata, purpose, model, expiresMs);
  }

  public Memory withMetadata(String jsonObject) {
    return new Memory(id, text, embedding, jsonObject, purpose, model, expiresMs);
  }

  public Memory withPurpose(String purpose) {
    return new Memory(id, text, embedding, metadata, purpose, model, expiresMs);
  }

  public Memory withModel(String model) {
    return new Memory(id, text, embedding, metadata, purpose, model, expiresMs);
  }

  public Memory withExpiry(Instant expires) {
    return new Memory(id, text, embedding, metadata, purpose, model, expires.toEpochMilli());
  }

  /** Returns the form in which two spellings of a purpose are compared. */
  public static String canonicalPurpose(String purpose) {
    return Normalizer.normalize(Text.trim(purpose).toLowerCase(Locale.ROOT), Normalizer.Form.NFC);
  }

  /** Says whether its purpose, however it is spelt, is one of these canonical ones. */
  public boolean hasPurposeAmong(Set<String> canonical) {
    return purpose != null && canonical.contains(canonicalPurpose(purpose));
  }

  public boolean hasExpired(long nowMs) {
    return expiresMs != null && expiresMs <= nowMs;
  }

  /** Returns the embedding as numbers. */
  public float @Nullable [] vector() {
    return embedding == null ? null : Embeddings.toFloats(embedding);
  }

  /**
   * Returns the plaintext that is encrypted and stored: a version byte, a byte with one bit for
   * each component present (the lowest for {@code id}), then those components in order, each after
   * its 32-bit big-endian length. The expiry is in decimal digits, and the basis comes last.
   */
  public byte[] encode(@Nullable String basis) {
    byte[][] parts = {
      utf8(id),
      utf8(text),
      embedding,
      utf8(metadata),
      utf8(purpose),
      utf8(model),
      expiresMs == null ? null : utf8(expiresMs.toString()),
      utf8(basis)
    };
    int size = 2;
    int present = 0;
    for (int i = 0; i < PARTS; i++) {
      if (parts[i] != null) {
        size += Integer.BYTES + parts[i].length;
        present |= 1 << i;
      }
    }
    ByteBuffer out = ByteBuffer.allocate(size).put(VERSION).put((byte) present);
    for (byte[] part : parts) {
      if (part != null) {
        out.putInt(part.length).put(part);
      }
    }
    return out.array();
  }

  public byte[] encode() {
    return encode(null);
  }

  public static Memory decode(byte[] encoded) {
    return decodeFiled(encoded).memory();
  }

  /**
   * Reverses {@link #encode(String)}.
   *
   * @throws IntegrityException if the version is unknown or the bytes do not follow it
   */
  public static Filed decodeFiled(byte[] encoded) {
    if (encoded.length < 2) {
      throw damaged();
    }
    ByteBuffer in = ByteBuffer.wrap(encoded);
    byte version = in.get();
    if (version != VERSION) {
      throw new IntegrityException("a stored memory has the unknown version " + version);
    }
    int present = Byte.toUnsignedInt(in.get());
    byte[][] parts = new byte[PARTS][];
    for (int i = 0; i < PARTS; i++) {
      if ((present & (1 << i)) != 0) {
        int length = in.remaining() < Integer.BYTES ? -1 : in.getInt();
        if (length < 0 || length > in.remaining()) {
          throw damaged();
        }
        parts[i] = new byte[length];
        in.get(parts[i]);
      }
    }
    if (in.hasRemaining()) {
      throw damaged();
    }
    String expires = string(parts[6]);
    return new Filed(
        new Memory(
            string(parts[0]),
            string(parts[1]),
            parts[2],
            string(parts[3]),
            string(parts[4]),
            string(parts[5]),
            expires == null ? null : Long.valueOf(expires)),
        string(parts[7]));
  }

  /** Writes the fields that are present into an open object, the embedding as numbers. */
  public void writeFields(JsonGenerator out) throws IOException {
    Json.writeOptional(out, "id", id);
    Json.writeOptional(out, "text", text);
    if (embedding != null) {
      out.writeFieldName("embedding");
      Embeddings.writeNumbers(embedding, out);
    }
    if (metadata != null) {
      out.writeFieldName("metadata");
      out.writeRawValue(Metadata.compact(metadata));
    }
    Json.writeOptional(out, "purpose", purpose);
    Json.writeOptional(out, "model", model);
    if (expiresMs != null) {
      out.writeStringField("expires", Instant.ofEpochMilli(expiresMs).toString());
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Memory that
        && Objects.equals(id, that.id)
        && Objects.equals(text, that.text)
        && Arrays.equals(embedding, that.embedding)
        && Objects.equals(metadata, that.metadata)
        && Objects.equals(purpose, that.purpose)
        && Objects.equals(model, that.model)
        && Objects.equals(expiresMs, that.expiresMs);
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, text, Arrays.hashCode(embedding), metadata, purpose, model, expiresMs);
  }

  @Override
  public String toString() {
    return "Memory";
  }

  private static byte @Nullable [] utf8(@Nullable String value) {
    return value == null ? null : value.getBytes(UTF_8);
  }

  private static @Nullable String string(byte @Nullable [] utf8) {
    return utf8 == null ? null : new String(utf8, UTF_8);
  }

  private static IntegrityException damaged() {
    return new IntegrityException("a stored memory does not follow its format");
  }
}
