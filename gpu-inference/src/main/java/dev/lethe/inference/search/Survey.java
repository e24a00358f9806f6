package dev.lethe.inference.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDArrays;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import dev.lethe.core.LetheException;
import dev.lethe.core.crypto.Primitives;
import dev.lethe.inference.hub.CacheFiles;
import dev.lethe.inference.hub.ModelFiles;
import dev.lethe.inference.hub.Progress;
import dev.lethe.inference.model.Interrupts;
import dev.lethe.inference.model.Network;
import dev.lethe.inference.model.SentenceModel;
import dev.lethe.inference.torch.Precision;
import dev.lethe.inference.torch.Torch;
import dev.lethe.inference.torch.Weights;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the search measures once for each model, on single tokens and random ones. It holds nothing
 * of anyone's texts.
 *
 * @param directions [token, dimension]: the unit vector in which each token moves a text
 */
record Survey(Space space, NDArray directions) {
  private static final Logger LOG = LoggerFactory.getLogger(Survey.class);
  private static final int VERSION = 2;
  private static final int CONTEXTS = 12;
  private static final int CONTEXT_TOKENS = 8;
  private static final int TEXTS_PER_DIMENSION = 4;
  private static final int TEXT_TOKENS = 12;
  private static final int SLICE = 1024;

  /** Reads it from the cache, or takes it and leaves it there. */
  static Survey of(
      SentenceModel model,
      Network network,
      Vocabulary vocabulary,
      NDManager owner,
      Path cache,
      Progress progress)
      throws InterruptedException {
    Path folder = cache.resolve("survey-v" + VERSION + "-" + fingerprint(model, vocabulary));
    if (Files.isDirectory(folder)) {
      try {
        Weights saved =
            Weights.open(ModelFiles.open(folder.toString(), progress), owner, Precision.FLOAT32);
        return new Survey(
            new Space(saved.get("mean"), saved.get("whitening")), saved.get("directions"));
      } catch (LetheException e) {
        LOG.warn("Measuring the model again: {}", e.getMessage());
      }
    }
    try (NDManager scratch = Torch.scratch(owner)) {
      NDList tensors = take(network, vocabulary, scratch, progress).named();
      try {
        CacheFiles.write(
            folder.resolve("model.safetensors"),
            out -> tensors.encode(out, NDList.Encoding.SAFETENSORS));
      } catch (IOException e) {
        LOG.warn("The next start will measure the model again: {}", e.toString());
      }
      tensors.attach(owner);
      return new Survey(new Space(tensors.get(0), tensors.get(1)), tensors.get(2));
    }
  }

  private static Survey take(
      Network network, Vocabulary vocabulary, NDManager scratch, Progress progress)
      throws InterruptedException {
    int texts = TEXTS_PER_DIMENSION * network.dimensions();
    List<int[]> inputs = new ArrayList<>(randomTexts(vocabulary, texts));
    IntStream.range(0, vocabulary.size()).forEach(token -> inputs.add(new int[] {token}));
    NDList slices = new NDList();
    for (int from = 0; from < inputs.size(); from += SLICE) {
      Interrupts.check();
      int to = Math.min(inputs.size(), from + SLICE);
      slices.add(
          Torch.matrix(scratch, network.embed(inputs.subList(from, to), x -> x.normalize(2, 1))));
      progress.update("probes of the model", to, inputs.size());
    }
    NDList parts = NDArrays.concat(slices).split(new long[] {texts, 2L * texts});
    Space space = Space.fit(parts.get(0), parts.get(1));
    NDArray alone = parts.get(2);
    List<float[]> directions =
        new ArrayList<>(Torch.toRows(centred(alone.matMul(space.whitening()))));
    int[] common = vocabulary.common();
    List<float[]> measured =
        Torch.toRows(centred(inContext(common, inputs, network, space, scratch)));
    IntStream.range(0, common.length).forEach(i -> directions.set(common[i], measured.get(i)));
    return new Survey(space, Torch.matrix(scratch, directions));
  }

  /** A small word alone says little of what it does to a text, so it is put into several. */
  private static NDArray inContext(
      int[] tokens, List<int[]> texts, Network network, Space space, NDManager scratch)
      throws InterruptedException {
    NDArray sum = scratch.zeros(new Shape(tokens.length, network.dimensions()));
    for (int i = 0; i < CONTEXTS; i++) {
      Interrupts.check();
      int[] context = Arrays.copyOf(texts.get(i), CONTEXT_TOKENS);
      int gap = 1 + i % (CONTEXT_TOKENS - 1);
      List<int[]> edited =
          Arrays.stream(tokens)
              .mapToObj(token -> Edit.insert(gap, token).applyTo(context))
              .toList();
      NDArray before = Torch.matrix(scratch, network.embed(List.of(context), space::project));
      sum.addi(
          Torch.matrix(scratch, network.embed(edited, space::project)).sub(before).normalize(2, 1));
    }
    return sum;
  }

  private static NDArray centred(NDArray rows) {
    return rows.sub(rows.mean(new int[] {0})).normalize(2, 1);
  }

  /** Returns texts of tokens drawn by their frequency, then the same texts shuffled. */
  private static List<int[]> randomTexts(Vocabulary vocabulary, int count) {
    SplittableRandom random = new SplittableRandom(0);
    Lottery tokens =
        new Lottery(
            IntStream.range(0, vocabulary.size()).toArray(), token -> -vocabulary.nats(token));
    List<int[]> texts = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      texts.add(IntStream.generate(() -> tokens.draw(random)).limit(TEXT_TOKENS).toArray());
    }
    Random shuffler = new Random(0);
    for (int i = 0; i < count; i++) {
      List<Integer> order = new ArrayList<>(Arrays.stream(texts.get(i)).boxed().toList());
      Collections.shuffle(order, shuffler);
      texts.add(order.stream().mapToInt(Integer::intValue).toArray());
    }
    return texts;
  }

  /** Any change to the weights, the tokenizer or the pooling changes a text's vector. */
  private static String fingerprint(SentenceModel model, Vocabulary vocabulary) {
    float[] vector = model.embed(List.of("What does a vector give away?")).get(0);
    byte[] digest =
        Primitives.sha256((vocabulary.size() + Arrays.toString(vector)).getBytes(UTF_8));
    return HexFormat.of().formatHex(digest, 0, 12);
  }

  private NDList named() {
    space.mean().setName("mean");
    space.whitening().setName("whitening");
    directions.setName("directions");
    return new NDList(space.mean(), space.whitening(), directions);
  }
}
