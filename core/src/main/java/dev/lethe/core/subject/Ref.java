package dev.lethe.core.subject;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Primitives;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A subject's keyed pseudonym: 256 bits that stand for them in state, tables and the log. */
public record Ref(long a, long b, long c, long d) {
  public static final int BYTES = 32;
  private static final long GROUP = 1;
  private static final long NOTES = 2;

  /** Stands where a row belongs to no one person. No subject has it, short of breaking HMAC. */
  public static final Ref NOBODY = new Ref(0, 0, 0, 0);

  /** Nearly the order of a database's index. A batch in this order reads each page once. */
  public static final Comparator<Ref> INDEX_ORDER = (x, y) -> Long.compareUnsigned(x.a, y.a);

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Ref of(byte[] bytes) {
    if (bytes.length != BYTES) {
      throw new IntegrityException("a subject ref has " + BYTES + " bytes, not " + bytes.length);
    }
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return new Ref(in.getLong(), in.getLong(), in.getLong(), in.getLong());
  }

  /**
   * Returns the ref of a group of people, under whose key the memories that they share are kept.
   */
  public static Ref group(Collection<Ref> members) {
    ByteBuffer joined = ByteBuffer.allocate(members.size() * BYTES);
    members.stream().map(Ref::bytes).sorted(Arrays::compare).forEach(joined::put);
    return derived(GROUP, joined.array());
  }

  /** Returns the ref under whose key the notes on one generation of this subject are kept. */
  public Ref notes(long generation) {
    return derived(
        NOTES, ByteBuffer.allocate(BYTES + Long.BYTES).put(bytes()).putLong(generation).array());
  }

  /** Says whether this stands for one subject. The others end in a number below 256. */
  public boolean isPerson() {
    return d >>> Byte.SIZE != 0;
  }

  public static byte[] join(Collection<Ref> refs) {
    ByteBuffer joined = ByteBuffer.allocate(refs.size() * BYTES);
    refs.forEach(ref -> joined.put(ref.bytes()));
    return joined.array();
  }

  /** Reverses {@link #join}. */
  public static List<Ref> split(byte[] joined) {
    return IntStream.iterate(0, at -> at < joined.length, at -> at + BYTES)
        .mapToObj(at -> of(Arrays.copyOfRange(joined, at, at + BYTES)))
        .toList();
  }

  private static Ref derived(long kind, byte[] source) {
    Ref hash = of(Primitives.sha256(source));
    return new Ref(hash.a, hash.b, hash.c, kind);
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
