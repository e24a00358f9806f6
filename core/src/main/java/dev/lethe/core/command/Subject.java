package dev.lethe.core.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.text.Normalizer;
import org.jspecify.annotations.Nullable;

/**
 * A person, always in canonical form: the constructor makes it so, or throws {@link Rejection}.
 *
 * @param tenant trimmed and in NFC; empty when there is none
 * @param id trimmed and in NFC; lower-cased if it is an e-mail address or a UUID
 */
public record Subject(String tenant, String id) {
  public Subject {
    tenant = canonicalTenant(tenant);
    id = normalize("subject", Text.trim(id), Limits.ID_CHARACTERS);
    if (isEmailAddress(id) || Text.isUuid(id)) {
      // Some letters compose with their accent only in lower case.
      id = normalize("subject", LowerCase.of(id), Limits.ID_CHARACTERS);
    }
  }

  public static Subject of(@Nullable String tenant, String rawId) {
    return new Subject(tenant == null ? "" : tenant, rawId);
  }

  public static Subject of(String rawId) {
    return new Subject("", rawId);
  }

  /** Returns a tenant as a subject has it. Null and blank stand for none. */
  public static String canonicalTenant(@Nullable String tenant) {
    String trimmed = tenant == null ? "" : Text.trim(tenant);
    return trimmed.isEmpty() ? "" : normalize("tenant", trimmed, Limits.LABEL_CHARACTERS);
  }

  /** Returns the partition that Kafka's default partitioner would give the id as a record key. */
  public int partition(int partitions) {
    return (murmur2(id.getBytes(UTF_8)) & Integer.MAX_VALUE) % partitions;
  }

  @Override
  public String toString() {
    return "Subject";
  }

  private static String normalize(String field, String value, int maxCharacters) {
    // The length is checked first too, since sorting a long run of accents takes quadratic time.
    Text.name(field, value, maxCharacters);
    String normal = Normalizer.normalize(value, Normalizer.Form.NFC);
    return normal.equals(value) ? value : Text.name(field, normal, maxCharacters);
  }

  private static boolean isEmailAddress(String id) {
    int at = id.indexOf('@');
    int dot = id.indexOf('.', at + 2);
    return at > 0
        && at == id.lastIndexOf('@')
        && dot > 0
        && dot < id.length() - 1
        && id.chars().noneMatch(Text::isWhiteSpace);
  }

  private static int murmur2(byte[] bytes) {
    int multiplier = 0x5bd1e995;
    int hash = 0x9747b28c ^ bytes.length;
    ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    while (words.remaining() >= Integer.BYTES) {
      int word = words.getInt() * multiplier;
      hash = (hash * multiplier) ^ ((word ^ (word >>> 24)) * multiplier);
    }
    if (words.hasRemaining()) {
      for (int shift = 0; words.hasRemaining(); shift += Byte.SIZE) {
        hash ^= Byte.toUnsignedInt(words.get()) << shift;
      }
      hash *= multiplier;
    }
    hash = (hash ^ (hash >>> 13)) * multiplier;
    return hash ^ (hash >>> 15);
  }
}
