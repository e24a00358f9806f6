package dev.lethe.core.seal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandParser;
import dev.lethe.core.command.Subject;
import dev.lethe.core.crypto.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.crypto.hpke.HPKE;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds docs/sealing.md, whose vectors other implementations made, against the code. */
class SealingVectorsTest {
  private static String page;

  @BeforeAll
  static void readPage() throws IOException {
    page = Files.readString(Path.of("../docs/sealing.md"));
  }

  @Test
  void seedsGiveThePublishedKeys() {
    IngestKey key = IngestKey.of(7, Secret.of(bytes("private-seed")));
    HPKE suite = new HPKE((byte) 0, (short) 0x20, (short) 1, (short) 2);
    var sender =
        suite.setupBaseS(
            suite.deserializePublicKey(key.publicKey()),
            "lethe-sealed/1".getBytes(US_ASCII),
            suite.deriveKeyPair(bytes("ephemeral-seed")));

    assertThat(new String(key.toJson(), UTF_8)).isEqualTo(text("ingest-key"));
    assertThat(sender.getEncapsulation()).isEqualTo(bytes("enc"));
    assertThat(Hpke.decapsulate(bytes("enc"), Secret.of(bytes("private-seed"))).exposeSecret())
        .isEqualTo(bytes("record-key"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"erase", "write", "reopen"})
  void recordOpensToItsCommand(String name) {
    try (Opener opener = new Opener(id -> Optional.of(Secret.of(bytes("private-seed"))))) {
      assertThat(opener.open(bytes(name + "-record"))).isEqualTo(command(name));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"erase", "write"})
  void letheWritesTheSameHeaderAndPayload(String name) {
    byte[] record = bytes(name + "-record");
    Payload payload = Payload.of(command(name));
    byte[] header = SealedRecord.header(7, bytes("enc"), payload.size());
    byte[] body = Arrays.copyOfRange(record, header.length, record.length);

    assertThat(record).startsWith(header);
    assertThat(body).startsWith(bytes(name + "-nonce"));
    assertThat(Secret.of(bytes("record-key")).open(body, header)).isEqualTo(payload.bytes());
  }

  @Test
  void partitionsAndTheLargestSizeAreAsStated() {
    assertThat(Pattern.compile("\\| `(.+)` \\| (\\d+) \\| (\\d+) \\|").matcher(page).results())
        .hasSize(4)
        .allSatisfy(
            row -> {
              assertThat(Subject.of(row.group(1)).partition(12)).hasToString(row.group(2));
              assertThat(Subject.of(row.group(1)).partition(1000)).hasToString(row.group(3));
            });
    assertThat(page).contains(String.format(Locale.ROOT, "%,d bytes", SealedRecord.MAX_BYTES));
  }

  private static Command command(String name) {
    String json = text(name + "-json");
    if (name.equals("write")) {
      json =
          json.replace("}", ",\"embedding\":[" + text("write-embedding").replace(' ', ',') + "]}");
    }
    return CommandParser.parse(json.getBytes(UTF_8));
  }

  private static String text(String name) {
    Matcher field = Pattern.compile("(?m)^" + name + ": +(.+(?:\n +.+)*)").matcher(page);
    assertThat(field.find()).as("the page has " + name).isTrue();
    return field.group(1).replaceAll("\n +", "");
  }

  private static byte[] bytes(String name) {
    return HexFormat.of().parseHex(text(name));
  }
}
