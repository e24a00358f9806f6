package dev.lethe.core.seal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Samples;
import dev.lethe.core.crypto.Secret;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class SealingPropertiesTest {
  private final IngestKey key = IngestKey.of(1, Secret.of(new byte[32]));
  private final Sealer sealer = new Sealer(key);
  private final Opener opener =
      new Opener(id -> id == 1 ? Optional.of(Secret.of(new byte[32])) : Optional.empty());

  @Property(seed = "1", tries = 300)
  void anyCommandOpensAsItWasSealed(@ForAll long seed) {
    Command command = Samples.command(new Random(seed));
    assertThat(opener.open(sealer.seal(command))).isEqualTo(command);
  }

  @Property(seed = "2", tries = 2000)
  void anyChangeToARecordIsRejected(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] record = sealer.seal(Samples.command(random));
    byte[] changed = Samples.mutate(record, random);
    Assume.that(!Arrays.equals(record, changed));

    assertThatThrownBy(() -> opener.open(changed)).isInstanceOf(Rejection.class).hasNoCause();
  }

  @Property(seed = "3", tries = 2)
  void everyFlippedBitAndEveryCutIsRejected(@ForAll long seed) {
    byte[] record = sealer.seal(Command.erase(Long.toString(seed)));
    for (int bit = 0; bit < record.length * 8; bit++) {
      byte[] flipped = record.clone();
      flipped[bit / 8] ^= (byte) (1 << bit % 8);
      byte[] cut = Arrays.copyOf(record, bit / 8);
      assertThatThrownBy(() -> opener.open(flipped)).isInstanceOf(Rejection.class);
      assertThatThrownBy(() -> opener.open(cut)).isInstanceOf(Rejection.class);
    }
  }

  /** Anyone can seal, so a valid tag says nothing about what is inside. */
  @Property(seed = "4", tries = 1000)
  void damagedPayloadUnderAValidTagIsRejectedOrAValidCommand(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] payload = Samples.mutate(Payload.of(Samples.command(random)).bytes(), random);
    Hpke.Encapsulation sender = Hpke.encapsulate(key.publicKey());
    byte[] header = SealedRecord.header(1, sender.enc(), payload.length);
    byte[] body = sender.recordKey().seal(payload, header);
    byte[] record = ByteBuffer.allocate(header.length + body.length).put(header).put(body).array();

    Command command;
    try {
      command = opener.open(record);
    } catch (Rejection rejection) {
      assertThat(rejection).hasNoCause();
      return;
    }
    assertThat(opener.open(sealer.seal(command))).isEqualTo(command);
  }
}
