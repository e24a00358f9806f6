package dev.lethe.chaos.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.certificate.Verdict;
import dev.lethe.core.certificate.Verifier;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandParser;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Subject;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.Place;
import dev.lethe.core.merkle.Merkle;
import dev.lethe.core.merkle.Tile;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.merkle.TreeBuilder;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.LocalSigner;
import dev.lethe.core.note.Signer;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.core.seal.IngestKey;
import dev.lethe.core.seal.Opener;
import dev.lethe.core.seal.SealedRecord;
import dev.lethe.core.seal.Sealer;
import dev.lethe.core.subject.Pepper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A parser under Jazzer. It may refuse an input with its own exception and no other, and what it
 * accepts must be what was genuinely made.
 */
public final class Target {
  private static final String ORIGIN = "fuzz.lethe.test/log";
  private static final String SUBJECT = "alice@example.com";
  private static final int LOG_SIZE = 260;
  private static final Command WRITE =
      Command.write(SUBJECT, Memory.ofText("Nuts").withEmbedding(1, -2).withMetadata("{\"a\":[1]}"))
          .withId("m-1")
          .withTicket(new UUID(1, 2))
          .withTime(Instant.EPOCH);

  private static Consumer<byte[]> parser;

  private Target() {}

  private record Setup(List<byte[]> samples, Consumer<byte[]> parser) {}

  /** Takes the parser's name, and the folder that gets the samples to start from. */
  public static void fuzzerInitialize(String[] args) throws IOException {
    Setup setup =
        switch (args[0]) {
          case "commands" -> commands();
          case "sealed-records" -> sealedRecords();
          case "notes" -> notes();
          case "certificates" -> certificates();
          case "tiles" -> tiles();
          default -> throw new IllegalArgumentException("no parser is called " + args[0]);
        };
    for (byte[] sample : setup.samples()) {
      // A parser that refused its own samples would pass without being reached.
      setup.parser().accept(sample);
      Files.write(Files.createTempFile(Path.of(args[1]), "sample", ""), sample);
    }
    parser = setup.parser();
  }

  public static void fuzzerTestOneInput(byte[] input) {
    try {
      parser.accept(input);
    } catch (Rejection | IntegrityException refused) {
      // The right answer to nearly every input.
    }
  }

  private static Setup commands() {
    return new Setup(
        Stream.of(WRITE, Command.erase(SUBJECT).withBasis("gdpr-17"), Command.reopen(SUBJECT))
            .map(CommandWriter::toJson)
            .toList(),
        input -> {
          Command command = CommandParser.parse(input);
          byte[] written = CommandWriter.toJson(command);
          assertThatCode(() -> assertThat(CommandParser.parse(written)).isEqualTo(command))
              .doesNotThrowAnyException();
        });
  }

  private static Setup sealedRecords() {
    Secret key = Secret.generate();
    Opener opener = new Opener(id -> id == 1 ? Optional.of(key.copy()) : Optional.empty());
    try (Sealer sealer = new Sealer(IngestKey.of(1, key))) {
      byte[] record = sealer.seal(WRITE);
      return new Setup(
          List.of(record),
          input -> {
            int found = SealedRecord.find(input, 0, input.length);
            assertThat(opener.open(input)).isEqualTo(WRITE);
            assertThat(input).isEqualTo(record);
            assertThat(found).isZero();
          });
    }
  }

  private static Setup notes() {
    Signer signer = LocalSigner.generate(ORIGIN);
    Checkpoint genuine = new Checkpoint(ORIGIN, LOG_SIZE, Merkle.emptyRoot());
    String note = genuine.sign(List.of(signer, LocalSigner.generate(ORIGIN)));
    return new Setup(
        List.of(note.getBytes(UTF_8)),
        input ->
            assertThat(Checkpoint.verify(new String(input, UTF_8), List.of(signer.verifierKey())))
                .isEqualTo(genuine));
  }

  private static Setup certificates() {
    Pepper.Identity identity;
    try (Pepper pepper = new Pepper(Secret.generate())) {
      identity = pepper.identify(Subject.of(SUBJECT));
    }
    String now = Entries.now();
    Entry erasure =
        new Entry.Erased(
            identity.ref(),
            now,
            now,
            now,
            "ccpa",
            1,
            null,
            List.of(),
            List.of(),
            1,
            new byte[1],
            Place.parse("commands/0/0"));
    Entry last = new Entry.Final(0, now, 1, "root", Entry.Final.INPUT_DESTROYED, List.of());
    Map<String, byte[]> files = new TreeMap<>();
    Checkpoint head = grow(List.of(Entries.encode(erasure), Entries.encode(last)), files);
    Signer signer = LocalSigner.generate(ORIGIN);
    Certificate genuine =
        Certificate.assemble(read(files, head), head.sign(List.of(signer)), identity.salt(), 0, 1);
    List<VerifierKey> keys = List.of(signer.verifierKey());
    Verdict proven = Verifier.verify(genuine, keys, SUBJECT);
    return new Setup(
        List.of(genuine.toJson()),
        input -> {
          Verdict verdict = Verifier.verify(Certificate.parse(input), keys, SUBJECT);
          assertThat(verdict.fields()).isEqualTo(proven.fields());
          assertThat(verdict.finality()).isIn(null, proven.finality());
        });
  }

  /** An input's first byte picks one file of a log, and the rest takes that file's place. */
  private static Setup tiles() {
    List<byte[]> entries =
        IntStream.range(0, LOG_SIZE).mapToObj(i -> Integer.toString(i).getBytes(UTF_8)).toList();
    Map<String, byte[]> files = new TreeMap<>();
    Checkpoint head = grow(entries, files);
    List<String> paths = List.copyOf(files.keySet());
    List<byte[]> samples = new ArrayList<>();
    files.forEach(
        (path, file) ->
            samples.add(
                ByteBuffer.allocate(1 + file.length).put((byte) samples.size()).put(file).array()));
    return new Setup(
        samples,
        input -> {
          if (input.length > 0) {
            String path = paths.get(Math.floorMod(input[0], paths.size()));
            Map<String, byte[]> changed = new TreeMap<>(files);
            changed.put(path, Arrays.copyOfRange(input, 1, input.length));
            read(changed, head).verifyAll(done -> {});
            assertThat(changed.get(path)).isEqualTo(files.get(path));
          }
        });
  }

  private static Checkpoint grow(List<byte[]> entries, Map<String, byte[]> files) {
    TreeBuilder tree = TreeBuilder.empty();
    Consumer<Tile> keep = tile -> files.put(tile.path(), tile.bytes());
    entries.forEach(entry -> tree.append(entry, keep));
    tree.partialTiles().forEach(keep);
    return new Checkpoint(ORIGIN, tree.size(), tree.root());
  }

  private static TiledLog read(Map<String, byte[]> files, Checkpoint head) {
    return new TiledLog(path -> Stream.ofNullable(files.get(path)).toList(), head);
  }
}
