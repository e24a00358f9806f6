package dev.lethe.inference.model;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import dev.lethe.inference.torch.Torch;
import dev.lethe.inference.torch.Weights;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** T5's decoder, with beam search. */
public final class T5Decoder {
  /** The id of the token that ends a text. */
  public static final int END = 1;

  private static final int START = 0;

  /**
   * A text so far.
   *
   * @param parent the beam of the step before that it continues
   */
  private record Beam(int[] tokens, double logProbability, int parent) {
    int last() {
      return tokens.length == 0 ? START : tokens[tokens.length - 1];
    }

    Beam then(int token, double gain, int index) {
      int[] longer = Arrays.copyOf(tokens, tokens.length + 1);
      longer[tokens.length] = token;
      return new Beam(longer, logProbability + gain, index);
    }
  }

  private final Dense words;
  private final RelativeBias distances;
  private final List<T5Block> blocks;
  private final T5Block.RmsNorm norm;

  /** Loads a decoder that shares its encoder's table of words. */
  public T5Decoder(Weights weights, T5Encoder encoder) {
    Weights stack = weights.under("decoder");
    words = new Dense(encoder.words(), null);
    distances = T5Block.distances(stack, false);
    blocks = T5Block.all(stack, distances.heads());
    norm = T5Block.RmsNorm.of(stack, "final_layer_norm");
  }

  /**
   * Returns {@code width} texts, the likeliest per token first. One that is finished ends in {@link
   * #END}.
   *
   * @param encoded the encoder's output for one input, [1, length, width]
   */
  public List<int[]> generate(NDArray encoded, int width, int maxTokens) {
    List<Attention.Memory> source =
        blocks.stream()
            .map(block -> requireNonNull(block.cross()).attention().remember(encoded))
            .toList();
    List<Attention.Memory> past = new ArrayList<>();
    List<Beam> open = List.of(new Beam(new int[0], 0, 0));
    List<Beam> finished = new ArrayList<>();
    NDManager previous = encoded.getManager().newSubManager();
    for (int length = 0; length < maxTokens && finished.size() < width; length++) {
      NDManager step = encoded.getManager().newSubManager();
      List<Beam> next = continuations(open, predict(step, open, past, source), width);
      next.stream().limit(width).filter(beam -> beam.last() == END).forEach(finished::add);
      open = next.stream().filter(beam -> beam.last() != END).limit(width).toList();
      previous.close();
      previous = step;
    }
    previous.close();
    return Stream.concat(
            finished.stream(), finished.size() < width ? open.stream() : Stream.empty())
        .sorted(Comparator.comparingDouble(beam -> -beam.logProbability() / beam.tokens().length))
        .limit(width)
        .map(Beam::tokens)
        .toList();
  }

  /** Returns each beam's log probabilities for the next token, and extends {@code past}. */
  private NDArray predict(
      NDManager step,
      List<Beam> beams,
      List<Attention.Memory> past,
      List<Attention.Memory> source) {
    int length = beams.get(0).tokens().length;
    NDArray parents = step.create(beams.stream().mapToInt(Beam::parent).toArray());
    NDArray bias = distances.between(step, 1, length + 1);
    NDArray noBias = step.zeros(new Shape(1));
    NDArray x =
        Torch.rows(words.weight(), step.create(beams.stream().mapToInt(Beam::last).toArray()))
            .expandDims(1);
    for (int i = 0; i < blocks.size(); i++) {
      T5Block block = blocks.get(i);
      NDArray normal = block.self().norm().apply(x);
      Attention.Memory own = block.self().attention().remember(normal);
      if (length == 0) {
        past.add(own);
      } else {
        past.set(
            i,
            new Attention.Memory(
                    pick(past.get(i).keys(), parents), pick(past.get(i).values(), parents))
                .append(own));
      }
      x =
          x.add(
              block.self().attention().apply(normal, past.get(i), bias, UnaryOperator.identity()));
      T5Block.Attending cross = requireNonNull(block.cross());
      x =
          x.add(
              cross
                  .attention()
                  .apply(cross.norm().apply(x), source.get(i), noBias, UnaryOperator.identity()));
      x = block.feedForward(x);
    }
    return words
        .apply(norm.apply(x).squeeze(1).div((float) Math.sqrt(words.inputs())))
        .logSoftmax(1);
  }

  private static NDArray pick(NDArray beams, NDArray indexes) {
    Shape shape = beams.getShape();
    return Torch.rows(beams.reshape(shape.get(0), -1), indexes)
        .reshape(-1, shape.get(1), shape.get(2), shape.get(3));
  }

  /** Returns the likeliest continuations first, with enough to go on after those that end. */
  private static List<Beam> continuations(List<Beam> beams, NDArray logProbabilities, int width) {
    int each = (int) Math.min(width + 1, logProbabilities.getShape().get(1));
    NDList top = logProbabilities.topK(each, 1);
    float[] gains = top.get(0).toFloatArray();
    long[] tokens = top.get(1).toLongArray();
    return IntStream.range(0, gains.length)
        .mapToObj(at -> beams.get(at / each).then((int) tokens[at], gains[at], at / each))
        .sorted(Comparator.comparingDouble(beam -> -beam.logProbability()))
        .toList();
  }
}
