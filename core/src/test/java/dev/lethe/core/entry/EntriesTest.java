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
  private static final Entry ERASED =
      new Entry.Erased(REF, AT, AT, AT, "gdpr-17", 3, BYTES, List.of(), 7, BYTES, PLACE);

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
        new Entry.Repeated(REF, 1, PLACE),
        new Entry.Committed(AT, 1, 2, Map.of(Lane.WRITES, "id"), List.of(PLACE), List.of()),
        new Entry.Gap(PLACE, 2, AT),
        new Entry.Source("crm/public.mem0", AT),
        new Entry.Rotated(1, "root", AT),
        new Entry.Final(1, AT, 2, "root", Entry.Final.INPUT_DESTROYED, List.of()),
        new Entry.Lost(List.of(new long[] {1, 2})),
        new Entry.Restored(AT, 1, 2, 3, 4, 5),
        new Entry.Destroyed(AT, 1));
  }

  @Test
  void everyTypeOfEntry_comesBackWhole() {
    assertThat(samples().stream().<Class<?>>map(Entry::getClass))
        .containsOnly(Entry.class.getPermittedSubclasses());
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
