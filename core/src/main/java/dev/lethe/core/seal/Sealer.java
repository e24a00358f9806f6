package dev.lethe.core.seal;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Rejection;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.LongSupplier;

/**
 * Seals commands to one ingest key. Thread-safe.
 *
 * <p>One encapsulation serves many records. Its key would open them, so the sealer zeroes it and
 * makes another once it is a second old or has served 65,536 records, and zeroes it on closing. It
 * does not say who sealed a record: Kafka's ACLs decide who may send.
 */
public final class Sealer implements AutoCloseable {
  static final int RECORDS_PER_ENCAPSULATION = 1 << 16;
  static final Duration ENCAPSULATION_LIFE = Duration.ofSeconds(1);

  private final IngestKey key;
  private final LongSupplier nanoClock;
  private Hpke.Encapsulation current;
  private long madeAtNanos;
  private int uses;
  private boolean closed;

  public Sealer(IngestKey key) {
    this(key, System::nanoTime);
  }

  Sealer(IngestKey key, LongSupplier nanoClock) {
    this.key = key;
    this.nanoClock = nanoClock;
    this.current = Hpke.encapsulate(key.publicKey());
    this.madeAtNanos = nanoClock.getAsLong();
  }

  public IngestKey key() {
    return key;
  }

  /**
   * Returns the value of a Kafka record.
   *
   * @throws Rejection if the command is too large or cannot be written as JSON
   */
  public byte[] seal(Command command) {
    return seal(Payload.of(command));
  }

  public synchronized byte[] seal(Payload payload) {
    if (closed) {
      throw new IllegalStateException("the sealer is closed");
    }
    if (uses == RECORDS_PER_ENCAPSULATION || isOld()) {
      renew();
    }
    uses++;
    byte[] header = SealedRecord.header(key.id(), current.enc(), payload.size());
    byte[] body = current.recordKey().seal(payload.bytes(), header);
    byte[] record = Arrays.copyOf(header, header.length + body.length);
    System.arraycopy(body, 0, record, header.length, body.length);
    return record;
  }

  /** Forgets a used key that is past its time. Call it now and then while nothing is sealed. */
  public synchronized void expire() {
    if (!closed && uses > 0 && isOld()) {
      renew();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    current.recordKey().close();
  }

  private boolean isOld() {
    return nanoClock.getAsLong() - madeAtNanos >= ENCAPSULATION_LIFE.toNanos();
  }

  private void renew() {
    current.recordKey().close();
    current = Hpke.encapsulate(key.publicKey());
    madeAtNanos = nanoClock.getAsLong();
    uses = 0;
  }
}
