package dev.lethe.core.seal;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.crypto.Secret;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Opens sealed records. For one thread.
 *
 * <p>It keeps no private key, only the record keys of recent encapsulations, each for two seconds.
 * Once it finds an ingest key gone it drops that key's record keys too, so a later record cannot
 * overtake an earlier one that has to be sent again.
 */
public final class Opener implements AutoCloseable {

  /** How long a record key can outlast the destruction of its ingest key. */
  public static final Duration CACHE_LIFE = Duration.ofSeconds(2);

  static final int CACHE_ENTRIES = 4096;

  /** Without an encapsulation it stands for all those of the key. */
  private record Slot(long keyId, @Nullable ByteBuffer enc) {}

  /** Without a record key it says that the ingest key was not found. */
  private record Entry(@Nullable Secret recordKey, long madeAtNanos) {
    void close() {
      if (recordKey != null) {
        recordKey.close();
      }
    }
  }

  private final LongFunction<Optional<Secret>> privateKeys;
  private final LongSupplier nanoClock;
  private final Map<Slot, Entry> oldestFirst = new LinkedHashMap<>();
  private long newestKeyId = -1;

  /**
   * Creates an opener with an empty cache.
   *
   * @param privateKeys gives the ingest key with an id, or nothing if there is none. The opener
   *     closes what it is given. If the key's store is out of reach the function must throw, and
   *     that exception leaves {@link #open} as it is.
   */
  public Opener(LongFunction<Optional<Secret>> privateKeys) {
    this(privateKeys, System::nanoTime);
  }

  Opener(LongFunction<Optional<Secret>> privateKeys, LongSupplier nanoClock) {
    this.privateKeys = privateKeys;
    this.nanoClock = nanoClock;
  }

  /** Tells a sealed record from JSON by its first byte. */
  public static boolean isSealed(byte @Nullable [] record) {
    return record != null && SealedRecord.startsLikeOne(record);
  }

  /**
   * Returns the command inside.
   *
   * @throws Rejection if the key is gone, the record is damaged or the command is bad
   */
  public Command open(byte[] record) {
    Secret recordKey = recordKey(SealedRecord.keyId(record), SealedRecord.enc(record));
    byte[] payload;
    try {
      payload =
          recordKey.open(
              Arrays.copyOfRange(record, SealedRecord.HEADER_BYTES, record.length),
              Arrays.copyOf(record, SealedRecord.HEADER_BYTES));
    } catch (IntegrityException e) {
      throw SealedRecord.damaged("was changed, or sealed to another deployment's key");
    }
    return Payload.parse(payload);
  }

  /** Zeroes record keys that are past their time. Call it now and then while nothing arrives. */
  public void expire() {
    long now = nanoClock.getAsLong();
    for (Iterator<Entry> entries = oldestFirst.values().iterator(); entries.hasNext(); ) {
      Entry entry = entries.next();
      if (now - entry.madeAtNanos < CACHE_LIFE.toNanos() && oldestFirst.size() < CACHE_ENTRIES) {
        return;
      }
      entry.close();
      entries.remove();
    }
  }

  @Override
  public void close() {
    oldestFirst.values().forEach(Entry::close);
    oldestFirst.clear();
  }

  private Secret recordKey(long keyId, byte[] enc) {
    expire();
    Entry entry = oldestFirst.get(new Slot(keyId, ByteBuffer.wrap(enc)));
    if (entry == null) {
      entry = oldestFirst.get(new Slot(keyId, null));
    }
    if (entry == null) {
      entry = load(keyId, enc);
    }
    if (entry.recordKey == null) {
      throw new Rejection(
          Reason.INGEST_KEY_DESTROYED,
          "ingest key " + keyId + " is destroyed or unknown; seal the command to the current key");
    }
    return entry.recordKey;
  }

  private Entry load(long keyId, byte[] enc) {
    long now = nanoClock.getAsLong();
    Optional<Secret> found = privateKeys.apply(keyId);
    if (found.isEmpty()) {
      forget(keyId);
      // An id above any seen may yet be issued, and one record must not lock out its future users.
      Slot slot = new Slot(keyId, keyId <= newestKeyId ? null : ByteBuffer.wrap(enc));
      return remember(slot, new Entry(null, now));
    }
    newestKeyId = Math.max(newestKeyId, keyId);
    try (Secret privateKey = found.get()) {
      Entry entry = new Entry(Hpke.decapsulate(enc, privateKey), now);
      return remember(new Slot(keyId, ByteBuffer.wrap(enc)), entry);
    } catch (IntegrityException e) {
      throw SealedRecord.damaged("has an invalid encapsulation");
    }
  }

  private Entry remember(Slot slot, Entry entry) {
    oldestFirst.put(slot, entry);
    return entry;
  }

  private void forget(long keyId) {
    for (var slots = oldestFirst.entrySet().iterator(); slots.hasNext(); ) {
      Map.Entry<Slot, Entry> slot = slots.next();
      if (slot.getKey().keyId == keyId && slot.getValue().recordKey != null) {
        slot.getValue().close();
        slots.remove();
      }
    }
  }
}
