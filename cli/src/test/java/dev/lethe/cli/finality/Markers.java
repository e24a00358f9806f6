package dev.lethe.cli.finality;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.command.Memory;
import dev.lethe.core.crypto.Primitives;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;

/** A random word and vector to plant in personal data, and a search for them in any bytes. */
public final class Markers {
  public final String word = "m" + HexFormat.of().formatHex(Primitives.random(9));
  private final float[] vector = new float[4];

  private final Map<String, String> forms = new TreeMap<>();

  public Markers() {
    ByteBuffer little = ByteBuffer.allocate(16).order(ByteOrder.LITTLE_ENDIAN);
    ByteBuffer big = ByteBuffer.allocate(16);
    for (int i = 0; i < vector.length; i++) {
      vector[i] = ThreadLocalRandom.current().nextFloat(0.1f, 1);
      little.putFloat(vector[i]);
      big.putFloat(vector[i]);
    }
    add("word", word.getBytes(UTF_8));
    add("vector", little.array());
    forms.put("word in UTF-16", new String(word.getBytes(UTF_16LE), ISO_8859_1).trim());
    forms.put("vector, big-endian", new String(big.array(), ISO_8859_1));
    forms.put("vector in JSON", vector[0] + "," + vector[1]);
    forms.put("vector as Java prints it", vector[0] + ", " + vector[1]);
  }

  /** Returns a memory with a marker in its text, id, vector and metadata. */
  public Memory memory(String text) {
    return Memory.ofText(text + " " + word)
        .withId(word + text)
        .withEmbedding(vector)
        .withMetadata("{\"agent\":\"" + word + "\"}");
  }

  /** Returns the forms that the bytes hold. */
  public List<String> in(byte[] bytes) {
    String text = new String(bytes, ISO_8859_1);
    return forms.keySet().stream().filter(name -> text.contains(forms.get(name))).toList();
  }

  private void add(String name, byte[] bytes) {
    forms.put(name, new String(bytes, ISO_8859_1));
    forms.put(name + " in hexadecimal", HexFormat.of().formatHex(bytes));
    for (int shift = 0; shift < 3; shift++) {
      forms.put(
          name + " in base64 from byte " + shift,
          Base64.getEncoder().encodeToString(Arrays.copyOfRange(bytes, shift, shift + 12)));
    }
  }
}
