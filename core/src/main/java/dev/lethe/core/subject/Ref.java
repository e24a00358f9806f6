package dev.lethe.core.subject;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.lethe.core.IntegrityException;
import java.nio.ByteBuffer;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A subject's keyed pseudonym: 256 bits that stand for them in state, tables and the log. */
public record Ref(long a, long b, long c, long d) {
  public static final int BYTES = 32;

  /** Stands where a row belongs to no one person. No subject has it, short of breaking HMAC. */
  public static final Ref NOBODY = new Ref(0, 0, 0, 0);

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Ref of(byte[] bytes) {
    if (bytes.length != BYTES) {
      throw new IntegrityException("a subject ref has " + BYTES + " bytes, not " + bytes.length);
    }
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return new Ref(in.getLong(), in.getLong(), in.getLong(), in.getLong());
  }

  @JsonValue
  public byte[] bytes() {
    return ByteBuffer.allocate(BYTES).putLong(a).putLong(b).putLong(c).putLong(d).array();
  }

  // Flink places keyed state by this value, so it must not change with the JDK.
  @Override
  public int hashCode() {
    return (int) a;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Ref ref && a == ref.a && b == ref.b && c == ref.c && d == ref.d;
  }

  @Override
  public String toString() {
    return Base64.getEncoder().encodeToString(bytes());
  }
}
