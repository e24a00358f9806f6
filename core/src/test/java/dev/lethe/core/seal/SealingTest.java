package dev.lethe.core.seal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Limits;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.crypto.Secret;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class SealingTest {
  private static final Command WRITE =
      Command.write(
              "alice@example.com",
              Memory.ofText("Allergic to peanuts 🥜")
                  .withEmbedding(0.12f, -0.0f, Float.MIN_VALUE)
                  .withMetadata("{\"price\":1.50}")
                  .withPurpose("support")
                  .withModel("mini"))
          .withId("m-1")
          .withBasis("Consent")
          .withTicket(new UUID(1, 2))
          .withTime(Instant.ofEpochMilli(1234));

  private final Map<Long, Secret> keys = new HashMap<>();
  private final List<Secret> handedOut = new ArrayList<>();
  private int lookups;
  private long nowNanos;
  private final Opener opener = new Opener(this::lookUp, () -> nowNanos);

  @Test
  void recordsOfOneEncapsulationOpenInAnyOrderWithOneLookup() {
    Sealer sealer = sealer(issue(7));
    byte[] first = sealer.seal(WRITE);
    byte[] second = sealer.seal(Command.erase("bob"));

    assertThat(opener.open(second)).isEqualTo(Command.erase("bob"));
    assertThat(opener.open(first)).isEqualTo(WRITE);
    assertThat(lookups).isEqualTo(1);
    assertThatThrownBy(handedOut.get(0)::exposeSecret).hasMessageContaining("closed");
  }

  @Test
  void sealedRecordShowsItsKeyIdAndNothingOfTheCommand() {
    byte[] record = sealer(issue(7)).seal(WRITE);

    assertThat(SealedRecord.keyId(record)).isEqualTo(7);
    assertThat(new String(record, ISO_8859_1)).doesNotContain("alice", "peanuts", "write");
    assertThat(Opener.isSealed(record)).isTrue();
    assertThat(Opener.isSealed("{}".getBytes(UTF_8))).isFalse();
    assertThat(Opener.isSealed(new byte[0])).isFalse();
    assertThat(Opener.isSealed(null)).isFalse();
  }

  @Test
  void largestCommandFillsTheLargestRecordAndOneMoreByteIsRejected() {
    Sealer sealer = sealer(issue(1));
    int room = Limits.JSON_BYTES - "{'type':'write','subject':'a','text':''}".length();
    float[] vector = new float[Limits.DIMENSIONS];
    Command largest = Command.write("a", Memory.ofText("x".repeat(room)).withEmbedding(vector));
    byte[] record = sealer.seal(largest);

    assertThat(record).hasSize(SealedRecord.MAX_BYTES);
    assertThat(opener.open(record)).isEqualTo(largest);
    assertThatThrownBy(() -> sealer.seal(Command.write("a", Memory.ofText("x".repeat(room + 1)))))
        .isInstanceOf(Rejection.class);
  }

  @Test
  void sealerRenewsItsEncapsulationByTimeAndByCount() {
    Sealer sealer = sealer(issue(1));
    Payload payload = Payload.of(Command.erase("a"));
    byte[] first = SealedRecord.enc(sealer.seal(payload));
    nowNanos += Sealer.ENCAPSULATION_LIFE.toNanos();
    byte[] second = SealedRecord.enc(sealer.seal(payload));
    for (int i = 2; i < Sealer.RECORDS_PER_ENCAPSULATION; i++) {
      sealer.seal(payload);
    }

    assertThat(second).isNotEqualTo(first);
    assertThat(SealedRecord.enc(sealer.seal(payload))).isEqualTo(second);
    assertThat(SealedRecord.enc(sealer.seal(payload))).isNotEqualTo(second);
  }

  @Test
  void destroyedKeyStopsOpeningWhenTheCacheExpires() {
    byte[] record = sealer(issue(1)).seal(WRITE);
    opener.open(record);
    keys.clear();
    nowNanos += Opener.CACHE_LIFE.toNanos();

    assertThat(code(record)).isEqualTo("ingest-key-destroyed");
  }

  @Test
  void onceOneRecordFindsItsKeyGoneNoCachedRecordOvertakesIt() {
    IngestKey key = issue(1);
    byte[] cached = sealer(key).seal(WRITE);
    opener.open(cached);
    keys.clear();

    assertThat(code(sealer(key).seal(WRITE))).isEqualTo("ingest-key-destroyed");
    assertThat(code(cached)).isEqualTo("ingest-key-destroyed");
  }

  @Test
  void floodOfStaleRecordsCostsOneLookup() {
    IngestKey stale = issue(1);
    keys.clear();
    opener.open(sealer(issue(2)).seal(WRITE));
    for (int i = 0; i < 20; i++) {
      assertThat(code(sealer(stale).seal(WRITE))).isEqualTo("ingest-key-destroyed");
    }

    assertThat(lookups).isEqualTo(2);
  }

  @Test
  void recordNamingAFutureKeyDoesNotLockThatKeyOut() {
    byte[] early = sealer(IngestKey.of(5, Secret.generate())).seal(WRITE);
    assertThat(List.of(code(early), code(early))).containsOnly("ingest-key-destroyed");
    assertThat(lookups).isEqualTo(1);

    assertThat(opener.open(sealer(issue(5)).seal(WRITE))).isEqualTo(WRITE);
  }

  @Test
  void fullCacheDropsItsOldestEntry() {
    byte[] record = sealer(issue(1)).seal(WRITE);
    opener.open(record);
    for (int i = 0; i < Opener.CACHE_ENTRIES; i++) {
      byte[] header = SealedRecord.header(2 + i, new byte[32], 4);
      code(Arrays.copyOf(header, SealedRecord.length(header, 0)));
    }
    lookups = 0;

    assertThat(opener.open(record)).isEqualTo(WRITE);
    assertThat(lookups).isEqualTo(1);
  }

  @Test
  void outageOfTheKeyStorePassesThroughUntouched() {
    RuntimeException outage = new IntegrityException("the database is away");
    Opener cutOff =
        new Opener(
            id -> {
              throw outage;
            });

    assertThatThrownBy(() -> cutOff.open(sealer(issue(1)).seal(WRITE))).isSameAs(outage);
  }

  @Test
  void damageIsToldApartFromAnUnknownVersion() {
    byte[] record = sealer(issue(1)).seal(WRITE);
    byte[] newer = record.clone();
    newer[4] = 2;
    byte[] lowOrderPoint = record.clone();
    Arrays.fill(lowOrderPoint, 17, SealedRecord.HEADER_BYTES, (byte) 0);

    assertThat(code(newer)).isEqualTo("seal-version");
    assertThat(code(lowOrderPoint)).isEqualTo("seal-damaged");
    assertThat(code(Arrays.copyOf(record, record.length - 1))).isEqualTo("seal-damaged");
    assertThat(code(sealer(IngestKey.of(1, Secret.generate())).seal(WRITE)))
        .isEqualTo("seal-damaged");
    assertThat(code(Arrays.copyOf(record, SealedRecord.MAX_BYTES + 1))).isEqualTo("too-large");
  }

  @Test
  void scanFindsEveryRecordAmongNoise() {
    Sealer sealer = sealer(issue(1));
    Random random = new Random(1);
    ByteArrayOutputStream segment = new ByteArrayOutputStream();
    for (int i = 0; i < 10; i++) {
      byte[] noise = new byte[random.nextInt(5000)];
      random.nextBytes(noise);
      segment.writeBytes(noise);
      segment.writeBytes(new byte[] {(byte) 0xF5, 'L', 'T', 'H'});
      segment.writeBytes(sealer.seal(WRITE));
    }
    byte[] bytes = segment.toByteArray();

    List<Command> found = new ArrayList<>();
    for (int at = 0; (at = SealedRecord.find(bytes, at, bytes.length)) >= 0; at++) {
      found.add(opener.open(Arrays.copyOfRange(bytes, at, at + SealedRecord.length(bytes, at))));
    }
    assertThat(found).hasSize(10).containsOnly(WRITE);
  }

  @Test
  void ingestKeySurvivesJsonAndBadOnesAreRefused() {
    IngestKey key = issue((1L << 53) - 1);
    String json = new String(key.toJson(), UTF_8);

    assertThat(IngestKey.parse(key.toJson())).isEqualTo(key);
    for (String bad :
        List.of(
            "",
            "[",
            json.replace("key/1", "key/2"),
            json.replace("9007199254740991", "9007199254740992"),
            json.replace("9007199254740991", "1.5"),
            json.replace("publicKey", "other"))) {
      assertThatThrownBy(() -> IngestKey.parse(bad.getBytes(UTF_8)))
          .isInstanceOf(IntegrityException.class);
    }
    assertThatThrownBy(() -> new Sealer(new IngestKey(1, new byte[32])))
        .isInstanceOf(IntegrityException.class);
  }

  private IngestKey issue(long id) {
    keys.put(id, Secret.generate());
    return IngestKey.of(id, keys.get(id));
  }

  private Sealer sealer(IngestKey key) {
    return new Sealer(key, () -> nowNanos);
  }

  private Optional<Secret> lookUp(long id) {
    lookups++;
    Optional<Secret> copy = Optional.ofNullable(keys.get(id)).map(k -> Secret.of(k.exposeSecret()));
    copy.ifPresent(handedOut::add);
    return copy;
  }

  private String code(byte[] record) {
    return catchThrowableOfType(Rejection.class, () -> opener.open(record)).reason().code();
  }
}
