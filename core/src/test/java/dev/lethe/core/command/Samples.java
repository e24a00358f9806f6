package dev.lethe.core.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;

/** Random commands, and random damage, for the property tests. */
public final class Samples {
  /** Stands in every personal value, so that a test can look for it in a message. */
  static final String MARKER = "Qz7Marker";

  private static final int[] AWKWARD =
      "aZ@. \"\\/\n\0\u00a0\u0301\u0308\u0323\u030cJİΣßẞÅ\u212b\ufeff\uffff한🥜𐐀"
          .codePoints()
          .toArray();
  private static final List<String> TOKENS =
      List.of(
          "{",
          "}",
          "[",
          "]",
          ",",
          ":",
          "\"",
          "\\",
          "\\ud800",
          "null",
          "NaN",
          "-Infinity",
          "+INF",
          "1e999",
          "-",
          ".",
          "\"id\":7,",
          "\"x\":[",
          "\"subjects\":[",
          "\"time\":\"",
          "é");

  private Samples() {}

  public static Command command(Random random) {
    Header header =
        new Header(
            Subject.of(random.nextBoolean() ? text(random) : null, text(random)),
            random.nextBoolean() ? text(random) : null,
            random.nextBoolean() ? new UUID(random.nextLong(), random.nextLong()) : null,
            random.nextBoolean() ? "consent" : Header.UNSPECIFIED,
            random.nextBoolean() ? random.nextLong(1L << 42) : null);
    String other = "other " + text(random);
    Verb verb = List.of(Verb.values()).get(random.nextInt(Verb.values().length));
    return switch (random.nextInt(10)) {
      case 0 -> new Command.Erase(header);
      case 1 -> new Command.Order(header, verb).withId(text(random));
      case 2 -> new Command.Erase(header, List.of(text(random), text(random)));
      case 3 ->
          new Command.Link(
              header, Subject.of(header.subject().tenant(), other), random.nextBoolean());
      case 4 ->
          new Command.Lineage(
              header, new Location("graph", List.of(other), text(random), random.nextBoolean()));
      case 5 -> new Command.Write(header, memory(random)).sharedWith(other);
      case 6 ->
          new Command.Ruled(
              header, new Ruling("read_file", Ruling.Verdict.LOOP, text(random), other));
      default -> new Command.Write(header, memory(random));
    };
  }

  static Memory memory(Random random) {
    int parts = 1 + random.nextInt(7);
    return new Memory(
        null,
        (parts & 1) == 0 ? null : text(random),
        (parts & 2) == 0 ? null : Embeddings.toBytes(vector(random)),
        (parts & 4) == 0 ? null : "{\"" + MARKER + "\":[1.50,{\"a\":null},true,\"🥜\\n\"]}",
        random.nextBoolean() ? text(random) : null,
        random.nextBoolean() ? text(random) : null,
        random.nextBoolean() ? random.nextLong(1L << 42) : null);
  }

  static String text(Random random) {
    int[] picks = random.ints(random.nextInt(12), 0, AWKWARD.length).map(i -> AWKWARD[i]).toArray();
    return MARKER
        + new String(picks, 0, picks.length)
        + (random.nextBoolean() ? "@Example.com" : "");
  }

  /** Changes, drops, inserts or cuts in one to three places. */
  public static byte[] mutate(byte[] original, Random random) {
    byte[] bytes = original;
    for (int round = random.nextInt(3); round >= 0 && bytes.length > 0; round--) {
      int at = random.nextInt(bytes.length);
      bytes =
          switch (random.nextInt(7)) {
            case 0 -> Arrays.copyOf(bytes, at);
            case 1, 2 -> splice(bytes, at, 1, new byte[] {(byte) random.nextInt(256)});
            case 3 -> splice(bytes, at, 1 + random.nextInt(8), new byte[0]);
            default ->
                splice(
                    bytes,
                    at,
                    random.nextInt(3),
                    TOKENS.get(random.nextInt(TOKENS.size())).getBytes(UTF_8));
          };
    }
    return bytes;
  }

  private static float[] vector(Random random) {
    float[] vector = new float[1 + random.nextInt(8)];
    for (int i = 0; i < vector.length; i++) {
      do {
        vector[i] = Float.intBitsToFloat(random.nextInt());
      } while (!Float.isFinite(vector[i]));
    }
    return vector;
  }

  private static byte[] splice(byte[] bytes, int at, int drop, byte[] insert) {
    int resume = Math.min(bytes.length, at + drop);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(bytes, 0, at);
    out.writeBytes(insert);
    out.write(bytes, resume, bytes.length - resume);
    return out.toByteArray();
  }
}
