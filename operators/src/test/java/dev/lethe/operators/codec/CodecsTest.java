package dev.lethe.operators.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Subject;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Origin;
import dev.lethe.core.input.Place;
import dev.lethe.core.merkle.Tile;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.operators.flink.Codec;
import dev.lethe.operators.flink.CodecSerializer;
import dev.lethe.store.commit.Prepared;
import dev.lethe.store.commit.Span;
import dev.lethe.store.log.BundleRef;
import dev.lethe.store.log.LogUpdate;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CodecsTest {
  private static final Ref REF = new Ref(1, 2, 3, 4);
  private static final UUID ID = new UUID(5, 6);
  private static final Place PLACE = new Place(new InputPartition(Lane.COMMANDS, 7), 8);
  private static final Origin FULL = new Origin(9, PLACE, 10, true, ID);
  private static final Origin BARE =
      new Origin(11, new Place(new InputPartition(Lane.WRITES, 0), 0), -1, false, null);
  private static final Reason REASON = new Reason("code", "a cause, with ü");
  private static final Request.Erase ERASE =
      new Request.Erase(
          FULL, REF, Subject.of("t", "ü"), "gdpr-17", new byte[] {1}, 15, new byte[] {2, 3});
  private static final Decision.Referred REFERRED =
      new Decision.Referred(ERASE, new Decision.Count(12, 16));

  record Sample<T>(Codec<T> codec, T value) {
    byte[] bytes() throws IOException {
      DataOutputSerializer out = new DataOutputSerializer(64);
      new CodecSerializer<>(codec).serialize(value, out);
      return out.getCopyOfBuffer();
    }

    T read(DataInputDeserializer in) throws IOException {
      return new CodecSerializer<>(codec).deserialize(in);
    }

    @Override
    public String toString() {
      return value.getClass().getName();
    }
  }

  static Stream<Sample<?>> samples() {
    MemoryRow row = new MemoryRow(17, ID, 18, 19, 20, 21, new byte[] {4});
    return Stream.of(
        new Sample<>(new IncomingCodec(), new Incoming(1, PLACE, 2, true, new byte[] {3})),
        new Sample<>(new IncomingCodec(), new Incoming(1, PLACE, 2, false, null)),
        new Sample<>(
            new RequestCodec(),
            new Request.Write(
                FULL,
                REF,
                List.of(REF, Ref.NOBODY),
                "consent",
                3L,
                "🙂".repeat(1024),
                "ads",
                4L,
                new byte[] {1})),
        new Sample<>(
            new RequestCodec(),
            new Request.Write(
                BARE, REF, List.of(), "consent", null, null, null, null, new byte[0])),
        new Sample<>(new RequestCodec(), ERASE),
        new Sample<>(
            new RequestCodec(),
            new Request.Other(BARE, REF, Command.link(Subject.of("t", "a"), "b"))),
        new Sample<>(
            new DecisionCodec(), new Decision.Referred(new Request.Expire(1, REF, 2), null)),
        new Sample<>(new RequestCodec(), new Request.Rejected(BARE, REF, REASON)),
        new Sample<>(
            new DecisionCodec(),
            new Decision.Stored(
                FULL, new Owner(REF, 22), new byte[] {5}, "consent", row, 23L, true, 24)),
        new Sample<>(new DecisionCodec(), new Decision.Refused(FULL, REF, REASON)),
        new Sample<>(new DecisionCodec(), new Decision.Rejected(BARE, REF, REASON)),
        new Sample<>(new DecisionCodec(), REFERRED),
        new Sample<>(
            new PreparedCodec(),
            new Prepared(
                1,
                List.of(ID),
                List.of(new BundleRef(ID, 2, new byte[] {3})),
                List.of(REFERRED, REFERRED),
                Map.of(PLACE.partition(), new Span(4, 5, 6)),
                true,
                7)),
        new Sample<>(new LogUpdateCodec(), new LogUpdate(List.of(), null)),
        new Sample<>(
            new LogUpdateCodec(),
            new LogUpdate(
                List.of(new Tile("tile/0/000", new byte[] {1})),
                new Checkpoint("example.com/log", 2, new byte[32]))),
        new Sample<>(new RefCodec(), REF),
        new Sample<>(new SubjectStateCodec(), new SubjectState(1, 2, 0, 3, 4)));
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aValue_comesBackWhole(Sample<?> sample) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(sample.bytes());

    assertThat((Object) sample.read(in)).usingRecursiveComparison().isEqualTo(sample.value());
    assertThat(in.available()).isZero();
  }

  @ParameterizedTest
  @MethodSource("samples")
  void anUnknownVersion_isRefused(Sample<?> sample) throws IOException {
    byte[] bytes = sample.bytes();
    bytes[0] = 99;

    assertThatThrownBy(() -> sample.read(new DataInputDeserializer(bytes)))
        .hasMessageContainingAll("version 99", "upgrade Lethe");
  }

  @Test
  void theBytesInSavepoints_stayAsReleased() throws IOException {
    assertKept(
        new Sample<>(new RefCodec(), REF),
        "01 0000000000000001 0000000000000002 0000000000000003 0000000000000004");
    assertKept(
        new Sample<>(new SubjectStateCodec(), new SubjectState(1, 2, 12, 3, 4)),
        "01 0000000000000001 0000000000000002 000000000000000c"
            + " 0000000000000003 0000000000000004");
    assertThat(KeyGroupRangeAssignment.assignToKeyGroup(new Ref(0x1122334455667788L, 1, 2, 3), 360))
        .isEqualTo(KeyGroupRangeAssignment.computeKeyGroupForKeyHash(0x55667788, 360));
  }

  @Test
  void aSerializerSnapshot_namesItsCodecAndRestoresIt() throws IOException {
    CodecSerializer<SubjectState> serializer = new CodecSerializer<>(new SubjectStateCodec());
    DataOutputSerializer out = new DataOutputSerializer(64);
    TypeSerializerSnapshot.writeVersionedSnapshot(out, serializer.snapshotConfiguration());

    TypeSerializerSnapshot<SubjectState> restored =
        TypeSerializerSnapshot.readVersionedSnapshot(
            new DataInputDeserializer(out.getCopyOfBuffer()), getClass().getClassLoader());

    assertThat(restored.restoreSerializer()).isEqualTo(serializer);
    assertThat(out.getCopyOfBuffer())
        .asString(StandardCharsets.ISO_8859_1)
        .contains(
            "dev.lethe.operators.flink.CodecSerializer$Snapshot",
            "dev.lethe.operators.codec.SubjectStateCodec");
  }

  private static void assertKept(Sample<?> sample, String hex) throws IOException {
    byte[] kept = HexFormat.of().parseHex(hex.replace(" ", ""));
    assertThat(sample.bytes()).isEqualTo(kept);
    assertThat((Object) sample.read(new DataInputDeserializer(kept))).isEqualTo(sample.value());
  }
}
