package dev.lethe.bench;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.jobs.LetheOptions;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Attempts;
import dev.lethe.store.attempt.Offsets;
import dev.lethe.store.finality.Finaliser;
import dev.lethe.store.finality.Rotation;
import dev.lethe.store.finality.Step;
import dev.lethe.store.kafka.Layout;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.log.Anchorer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A rotation after 1,000 erasures, among 100,000 subjects and among 1,000,000. */
final class RotationCost {
  private static final int ERASURES = 1000;
  private static final int KEYS_PER_BATCH = 10_000;

  private RotationCost() {}

  static void run(Lab lab) throws Exception {
    try (Site site = Site.create(lab, Map.of(LetheOptions.INGEST_GRACE.key(), "0 s"))) {
      Store store = site.store;
      UUID deployment = UUID.randomUUID();
      long fence = store.db().getExclusive(tx -> Attempts.begin(tx, deployment));
      Layout layout = store.kafka().layout();
      Offsets.claim(store, fence, layout, layout.partitions());
      Random random = new Random(1);
      List<Ref> alive = new ArrayList<>();
      List<Double> medians = new ArrayList<>();
      for (int population : List.of(100_000, 1_000_000)) {
        while (alive.size() < lab.scaled(population)) {
          List<Ref> refs =
              Stream.generate(() -> Ref.of(Primitives.random(Ref.BYTES)))
                  .limit(lab.scaled(KEYS_PER_BATCH))
                  .toList();
          store
              .keyring()
              .obtain(
                  fence, refs.stream().map(ref -> new Owner(ref, 0)).collect(Collectors.toSet()));
          alive.addAll(refs);
        }
        List<Double> millis = new ArrayList<>();
        long vaultCalls = 0;
        // The first is a warm-up.
        for (int round = 0; round <= lab.rounds; round++) {
          Collections.shuffle(alive, random);
          List<Ref> erased = alive.subList(alive.size() - lab.scaled(ERASURES), alive.size());
          List<Owner> floors = erased.stream().map(ref -> new Owner(ref, 1)).toList();
          erased.clear();
          store.db().runExclusive(tx -> Keyring.shredBelow(tx, floors));
          lab.settle();
          vaultCalls = store.vault().calls();
          millis.add(1000 * rotate(store));
          vaultCalls = store.vault().calls() - vaultCalls;
        }
        medians.add(Figures.median(millis.subList(1, millis.size())));
        lab.figures.put("rotation_ms_" + population + "_subjects", medians.get(medians.size() - 1));
        lab.figures.put("rotation_vault_calls_" + population + "_subjects", (double) vaultCalls);
      }
      lab.figures.put("rotation_million_vs_100000", medians.get(1) / medians.get(0));
    }
  }

  /** Returns the seconds from the rotation's start until its old root is gone. */
  private static double rotate(Store store) {
    long number = store.db().getExclusive(Rotation::request);
    Finaliser finaliser = new Finaliser(store);
    long anchored = Anchorer.catchUp(store);
    long startNanos = System.nanoTime();
    while (store
        .db()
        .get(tx -> Rotation.numbered(tx, number))
        .filter(r -> r.step() == Step.FINISHED)
        .isEmpty()) {
      if (!finaliser.step(anchored)) {
        anchored = Anchorer.catchUp(store);
      }
    }
    return Figures.secondsSince(startNanos);
  }
}
