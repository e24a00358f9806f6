package dev.lethe.inference.search;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDArrays;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import dev.lethe.inference.model.Dense;
import dev.lethe.inference.model.Network;
import dev.lethe.inference.model.Vectors;
import dev.lethe.inference.torch.Torch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The questions that the search puts to the model. Thread-safe. */
final class Instruments {
  private static final int SHORTLIST = 200;
  private static final float FIT_NATS = 3f;
  private static final float LIKENESS = 6f;

  /**
   * Tokens that would take a text the way it has to go.
   *
   * @param fit for every token, how well it points that way, in standard deviations
   * @param missing the best tokens to add, with their log odds
   * @param alike for each token asked about, the best to put in its place
   */
  record Suggestions(float[] fit, Map<Integer, Float> missing, List<Map<Integer, Float>> alike) {}

  private final Network network;
  private final Survey survey;
  private final NDManager manager;
  private final NDArray nats;
  private final NDArray common;
  private final NDArray rare;
  private final int opening;

  Instruments(
      Network network, Survey survey, Vocabulary vocabulary, int opening, NDManager manager) {
    this.network = network;
    this.survey = survey;
    this.manager = manager;
    this.opening = opening;
    float[] all = new float[vocabulary.size()];
    IntStream.range(0, all.length).forEach(token -> all[token] = vocabulary.nats(token));
    nats = manager.create(all);
    float[] flags = new float[all.length];
    Arrays.stream(vocabulary.common()).forEach(token -> flags[token] = 1);
    common = manager.create(flags);
    rare = common.neg().add(1f);
  }

  /** Returns where a vector of the model lies in the search's space. */
  float[] place(float[] vector) {
    try (NDManager scratch = Torch.scratch(manager)) {
      return survey
          .space()
          .project(scratch.create(Vectors.unit(vector)).expandDims(0))
          .toFloatArray();
    }
  }

  List<float[]> place(List<int[]> texts) {
    return network.embed(texts, survey.space()::project);
  }

  Suggestions suggest(float[] direction, int[] replaceable) {
    try (NDManager scratch = Torch.scratch(manager)) {
      NDArray queries = scratch.create(direction).expandDims(0);
      if (replaceable.length > 0) {
        queries = queries.concat(Torch.rows(survey.directions(), scratch.create(replaceable)));
      }
      NDArray cosines = new Dense(survey.directions(), null).apply(queries);
      NDArray fit = cosines.get(0);
      // The objective discounts what common tokens do, so they are measured against each other.
      fit = standardised(fit, common).addi(standardised(fit, rare));
      NDArray likeness =
          scratch.arange(replaceable.length + 1f).minimum(1f).mul(LIKENESS).expandDims(1);
      int count = (int) Math.min(SHORTLIST, fit.size());
      NDList top = cosines.muli(likeness).addi(fit).muli(FIT_NATS).subi(nats).topK(count, 1);
      float[] odds = top.get(0).toFloatArray();
      long[] tokens = top.get(1).toLongArray();
      List<Map<Integer, Float>> lists = new ArrayList<>();
      for (int at = 0; at < odds.length; at++) {
        if (at % count == 0) {
          lists.add(new LinkedHashMap<>());
        }
        lists.get(at / count).put((int) tokens[at], odds[at]);
      }
      return new Suggestions(fit.toFloatArray(), lists.get(0), lists.subList(1, lists.size()));
    }
  }

  /** Scales the values under a mask to a root mean square of one, and zeroes the rest. */
  private static NDArray standardised(NDArray values, NDArray mask) {
    NDArray kept = values.mul(mask);
    NDArray count = kept.onesLike().muli(mask).sum();
    return kept.mul(count.div(kept.square().sum().add(1e-20f)).sqrt());
  }

  /**
   * Estimates, from one gradient, how far the text would move in a direction if token {@code j}
   * followed token {@code i}, for every pair. Some heads attend to the next token and some to the
   * one before; the estimate is the gain from their attending to the new neighbour.
   *
   * @return indexed from the text's opening edge, 0, to its closing edge
   */
  float[][] attractions(int[] text, float[] direction) {
    try (NDManager scratch = Torch.scratch(manager)) {
      Torch.recordGradients();
      NDList weights = new NDList();
      NDList probes = new NDList();
      UnaryOperator<NDArray> tap =
          attention -> {
            NDArray probe = scratch.zeros(attention.getShape());
            probe.setRequiresGradient(true);
            probes.add(probe);
            NDArray kept = attention.stopGradient();
            kept.attach(scratch);
            weights.add(kept);
            return attention.add(probe);
          };
      Torch.backward(
          survey.space().project(network.forward(scratch, List.of(text), tap)),
          scratch.create(direction).expandDims(0));

      int size = opening + text.length + 1;
      NDArray attention = NDArrays.concat(weights).reshape(-1, size, size);
      NDArray gradient =
          NDArrays.concat(new NDList(probes.stream().map(NDArray::getGradient).toList()))
              .reshape(-1, size, size);
      long heads = attention.getShape().get(0);
      // Attention that goes to one token is taken from the others.
      gradient = gradient.sub(gradient.mul(attention).sum(new int[] {2}, true));
      NDArray habits =
          scratch
              .create(neighbourContrasts(text.length))
              .matMul(attention.reshape(heads, -1).transpose());
      NDArray gains = habits.matMul(gradient.reshape(heads, -1)).reshape(2, size, size);
      List<float[]> pairs = Torch.toRows(gains.get(0).add(gains.get(1).transpose()));
      float[][] attractions = new float[text.length + 2][text.length + 2];
      for (int row = 0; row < size; row++) {
        System.arraycopy(pairs.get(row), 0, attractions[row + 1 - opening], 1 - opening, size);
      }
      return attractions;
    }
  }

  /**
   * Returns the weights that measure a head's attention to the next token, and to the one before,
   * over that to far ones.
   */
  private float[][] neighbourContrasts(int length) {
    int size = opening + length + 1;
    float[][] contrasts = new float[2][size * size];
    for (int i = 0; i < length; i++) {
      for (int j = 0; j < length; j++) {
        int at = (opening + i) * size + opening + j;
        float far = Math.abs(i - j) > 1 ? -1f / ((length - 1) * (length - 2)) : 0;
        contrasts[0][at] = j == i + 1 ? 1f / (length - 1) : far;
        contrasts[1][at] = j == i - 1 ? 1f / (length - 1) : far;
      }
    }
    return contrasts;
  }
}
