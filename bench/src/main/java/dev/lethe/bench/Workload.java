package dev.lethe.bench;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Embeddings;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Seeded writes with 300 bytes of text.
 *
 * @param dimensions 0 for no vector
 * @param hotShare the share of writes that go to one subject
 */
record Workload(int subjects, int dimensions, double hotShare) {
  static final Workload USUAL = new Workload(10_000, 768, 0);
  private static final int TEXT_BYTES = 300;
  private static final int DISTINCT_CONTENTS = 512;

  static Subject subject(int number) {
    return Subject.of("person-" + number + "@example.com");
  }

  static Command erasure(int subject) {
    return Command.erase(subject(subject)).withId("dsr-" + subject).withBasis("gdpr-17");
  }

  /** Returns a command as any producer could send it, with its vector as decimal numbers. */
  static byte[] plainJson(Command command) {
    byte[] json = CommandWriter.toJsonWithoutEmbedding(command);
    byte[] embedding = command instanceof Command.Write write ? write.memory().embedding() : null;
    if (embedding == null) {
      return json;
    }
    byte[] numbers =
        Json.object(
            out -> {
              out.writeFieldName("embedding");
              Embeddings.writeNumbers(embedding, out);
            });
    // One object's closing brace and the other's opening one become a comma.
    numbers[0] = ',';
    return ByteBuffer.allocate(json.length - 1 + numbers.length)
        .put(json, 0, json.length - 1)
        .put(numbers)
        .array();
  }

  /** Returns the n-th write. Each has its own id, and the first ones reach every subject once. */
  IntFunction<Command> writes() {
    Random random = new Random(1);
    List<Memory> contents =
        Stream.generate(() -> content(random)).limit(DISTINCT_CONTENTS).toList();
    return n -> {
      SplittableRandom draw = new SplittableRandom(n);
      int subject = draw.nextDouble() < hotShare ? 0 : n < subjects ? n : draw.nextInt(subjects);
      return Command.write(
              subject(subject), contents.get(n % DISTINCT_CONTENTS).withId("memory-" + n))
          .withBasis("consent");
    };
  }

  private Memory content(Random random) {
    String text =
        random
            .ints(TEXT_BYTES, 'a', 'z' + 1)
            .mapToObj(Character::toString)
            .collect(Collectors.joining());
    Memory memory = Memory.ofText(text);
    return dimensions == 0 ? memory : memory.withEmbedding(vector(random, dimensions));
  }

  /** Returns a vector of about unit length, in a random direction. */
  static float[] vector(RandomGenerator random, int dimensions) {
    float[] vector = new float[dimensions];
    for (int i = 0; i < dimensions; i++) {
      vector[i] = (float) (random.nextGaussian() / Math.sqrt(dimensions));
    }
    return vector;
  }
}
