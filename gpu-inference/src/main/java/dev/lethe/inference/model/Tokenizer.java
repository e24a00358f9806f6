package dev.lethe.inference.model;

import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import dev.lethe.core.LetheException;
import dev.lethe.inference.hub.ModelFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Map;

/** A model's {@code tokenizer.json}, run by Hugging Face's library. Thread-safe. */
public final class Tokenizer implements AutoCloseable {
  private final HuggingFaceTokenizer tokenizer;
  private final int[] frame;

  Tokenizer(ModelFiles files, int maxTokens) {
    String limit = Integer.toString(maxTokens);
    try (InputStream json = Files.newInputStream(files.get("tokenizer.json"))) {
      tokenizer =
          HuggingFaceTokenizer.newInstance(
              json,
              Map.of(
                  "padding",
                  "false",
                  "truncation",
                  "true",
                  "maxLength",
                  limit,
                  "modelMaxLength",
                  limit));
    } catch (LetheException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw files.unusable("its tokenizer.json cannot be read: " + e.getMessage());
    }
    frame = narrow(tokenizer.encode("", true, false).getIds());
  }

  /** Returns the tokens of as much of a text as the model takes, without those that frame it. */
  public int[] encode(String text) {
    int[] framed = narrow(tokenizer.encode(text, true, false).getIds());
    return Arrays.copyOfRange(framed, opening(), framed.length - (frame.length - opening()));
  }

  public String decode(int[] tokens) {
    return tokenizer.decode(Arrays.stream(tokens).asLongStream().toArray(), true).strip();
  }

  /** Returns how many tokens open every text: one for BERT, none for T5. One more closes it. */
  public int opening() {
    return frame.length / 2;
  }

  /** Puts tokens between those that open and close every text. */
  public int[] frame(int[] tokens) {
    int[] framed = Arrays.copyOf(frame, frame.length + tokens.length);
    System.arraycopy(tokens, 0, framed, opening(), tokens.length);
    System.arraycopy(frame, opening(), framed, opening() + tokens.length, frame.length - opening());
    return framed;
  }

  private static int[] narrow(long[] ids) {
    return Arrays.stream(ids).mapToInt(Math::toIntExact).toArray();
  }

  @Override
  public void close() {
    tokenizer.close();
  }
}
