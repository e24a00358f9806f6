package dev.lethe.core.entry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Ref;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EntriesTest {
  private static final Ref REF = new Ref(1, 2, 3, 4);
  private static final Place PLACE = Place.parse("commands/1/2");
  private static final String AT = "2027-01-02T10:00:00Z";
  private static final byte[] BYTES = {1, 2, 3};
  private static final List<Ref> REFS = List.of(REF, Ref.NOBODY);
  private static final List<UUID> TAGS = List.of(new UUID(1, 2));
  private static final List<Entry.Named> NAMED = List.of(new Entry.Named(REF, new UUID(3, 4)));
  private static final Entry ERASED =
      new Entry.Erased(REF, AT, AT, AT, "gdpr-17", 3, BYTES, List.of(), List.of(), 7, BYTES, PLACE);

  static List<Entry> samples() {
    return List.of(
        ERASED,
        new Entry.Genesis("Müller \"&\" Co", AT),
        new Entry.Signers(List.of("a", "b"), AT),
        new Entry.Stored(BYTES, 0, "consent", BYTES, 5, PLACE),
        new Entry.Stored(BYTES, 6, "consent", BYTES, -1, PLACE),
        new Entry.Refused(REF, "subject-erased", PLACE),
        new Entry.Rejected("too-large", PLACE),
        new Entry.AlreadyErased(REF, 1, AT, AT, "ccpa", null, PLACE),
        new Entry.Reopened(REF, "consent", BYTES, PLACE),
        new Entry.Repeated(REF, 1, "applied", PLACE),
        new Entry.Erased(REF, AT, AT, AT, "ccpa", 0, null, REFS, REFS, 7, BYTES, PLACE),
        new Entry.ErasedPart(
            REF, Scope.PURPOSES, AT, AT, AT, "ccpa", 2, BYTES, REFS, TAGS, NAMED, BYTES, PLACE),
        new Entry.Deferred(
            REF, Scope.MEMORY, AT, AT, "ccpa", List.of(4L), null, REFS, TAGS, NAMED, BYTES, PLACE),
        new Entry.Resumed(REF, 3),
        new Entry.Expired(REF, 2, AT),
        new Entry.Confirmed(1, AT, List.of(new Entry.Copy("graph", Entry.Copy.DELETED, 2L)), REFS),
        new Entry.Held(REF, REF, Entries.time(0), "litigation", BYTES, PLACE),
        new Entry.Exported(REF, Entries.time(0), "consent", null, PLACE),
        new Entry.Released(REF, REF, REFS, "litigation", null, PLACE),
        new Entry.Restricted(REF, Entries.time(0), "consent", null, PLACE),
        new Entry.Unrestricted(REF, REFS, "consent", null, PLACE),
        new Entry.Linked(REF, REF, "consent", null, PLACE),
        new Entry.Unlinked(REF, REF, "consent", null, PLACE),
        new Entry.Shared(REFS),
        new Entry.Unshared(REF),
        new Entry.Noted(5, BYTES, BYTES),
        new Entry.Ruled(BYTES, AT, "rm", "loop", BYTES, BYTES, "consent", null, PLACE),
        new Entry.Traced(BYTES, PLACE),
        new Entry.Probed(REF, "consent", null, PLACE),
        new Entry.ProbeResult(null, null, AT, Finding.notRun("shed"), null),
        new Entry.ProbeResult(
            4L,
            REF,
            AT,
            new Finding(
                Finding.RECOVERED,
                null,
                new Finding.Scores("model", 3, 2, 0.97, 0.31),
                new Finding.Attempt(2, "final", 1, 1)),
            BYTES),
        new Entry.Committed(AT, 1, 2, Map.of(Lane.WRITES, "id"), List.of(PLACE), List.of()),
        new Entry.Gap(PLACE, 2, AT),
        new Entry.Source("crm/public.mem0", AT),
        new Entry.Rotated(1, "root", AT),
        new Entry.Final(1, AT, 2, "root", Entry.Final.INPUT_DESTROYED, List.of()),
        new Entry.Lost(List.of(new long[] {1, 2})),
        new Entry.Restored(AT, 1, 2, 3, 4, 5, 6, 7, 8, 9),
        new Entry.Destroyed(AT, 1));
  }

  @Test
  void everyTypeOfEntry_comesBackWhole() {
    assertThat(samples().stream().<Class<?>>map(Entry::getClass))
        .containsOnly(
            Stream.of(Entry.class.getDeclaredClasses())
                .filter(type -> type.isRecord() && Entry.class.isAssignableFrom(type))
                .toArray(Class<?>[]::new));
    for (Entry entry : samples()) {
      assertThat(Entries.decode(Entries.encode(entry))).usingRecursiveComparison().isEqualTo(entry);
    }
  }

  @Test
  void anErasure_hasThePublishedFields() throws IOException {
    String published =
        """
        {"v":1,"type":"erase","subject":"AAAAAAAAAAEAAAAAAAAAAgAAAAAAAAADAAAAAAAAAAQ=",
         "receivedAt":"%1$s","sentAt":"%1$s","committedAt":"%1$s","basis":"gdpr-17","memories":3,
         "request":"AQID","aliases":[],"generation":7,"sealedSalt":"AQID","from":"commands/1/2"}"""
            .formatted(AT);
    ObjectMapper json = new ObjectMapper();

    assertThat(json.readTree(Entries.encode(ERASED))).isEqualTo(json.readTree(published));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"v\":2,\"type\":\"gap\"}",
        "{\"type\":\"gap\"}",
        "{\"v\":1,\"type\":\"new\"}",
        "{",
        ""
      })
  void anUnknownVersionOrType_isRefused(String entry) {
    assertThatThrownBy(() -> Entries.decode(entry.getBytes(UTF_8)))
        .isInstanceOf(IntegrityException.class);
  }

  @Property(seed = "1", tries = 2000)
  void anyTime_isReadBackAsItWasWritten(@ForAll long any, @ForAll @IntRange(max = 63) int shift) {
    assertThat(Entries.epochMs(Entries.time(any >> shift))).isEqualTo(any >> shift);
  }

  @Property(seed = "1", tries = 20)
  void entriesOfAnySize_areBundledInOrderInRowsUnderAMegabyte(
      @ForAll @Size(max = 60) List<@IntRange(max = 0xFFFF) Integer> sizes) {
    List<byte[]> entries = sizes.stream().map(Primitives::random).toList();
    Bundle.Builder builder = new Bundle.Builder();
    entries.forEach(builder::add);

    List<Bundle> bundles = builder.build();

    assertThat(bundles).allMatch(bundle -> bundle.entries().length < 1 << 20);
    assertThat(bundles.stream().mapToInt(Bundle::size).sum()).isEqualTo(entries.size());
    assertThat(bundles.stream().flatMap(bundle -> Bundle.unpack(bundle.entries()).stream()))
        .containsExactlyElementsOf(entries);
  }
}
