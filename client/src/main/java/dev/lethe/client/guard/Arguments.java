package dev.lethe.client.guard;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Limits;
import dev.lethe.core.crypto.Primitives;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A call's arguments as JSON. What cannot be read becomes a missing node, and is refused. */
public final class Arguments {
  private static final ObjectMapper JSON =
      JsonMapper.builder(Json.factory(Limits.NESTING))
          .addModules(new Jdk8Module(), new JavaTimeModule())
          // Combining fails on half a pair, which a model can write.
          .disable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
          // The guard and the tool must not each read another value.
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
          .build();

  private Arguments() {}

  /** Returns a Java value as Jackson would write it. */
  public static JsonNode of(@Nullable Object value) {
    try {
      return JSON.valueToTree(value);
    } catch (IllegalArgumentException e) {
      return MissingNode.getInstance();
    }
  }

  /** Reads the object that a model wrote. Models write nothing for a tool without parameters. */
  public static JsonNode parse(@Nullable String object) {
    try {
      JsonNode tree = JSON.readTree(object == null || object.isBlank() ? "{}" : object);
      return tree.isObject() ? tree : MissingNode.getInstance();
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }

  /** Returns a hash that the order of keys and white space do not change. */
  static String hash(Object value) {
    try {
      return HexFormat.of().formatHex(Primitives.sha256(JSON.writeValueAsBytes(value)));
    } catch (JsonProcessingException e) {
      throw new LetheException("the arguments are nested too deeply");
    }
  }
}
