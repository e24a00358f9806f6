package dev.lethe.bench;

import dev.lethe.cli.stack.DataFolder;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.command.Header;
import dev.lethe.core.command.Subject;
import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.entry.Bundle;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Origin;
import dev.lethe.core.input.Place;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.store.Store;
import dev.lethe.store.anchor.Anchor;
import dev.lethe.store.attempt.Attempts;
import dev.lethe.store.attempt.Notices;
import dev.lethe.store.attempt.Offsets;
import dev.lethe.store.commit.Chunk;
import dev.lethe.store.commit.Prepared;
import dev.lethe.store.commit.Publisher;
import dev.lethe.store.commit.Span;
import dev.lethe.store.kafka.Layout;
import dev.lethe.store.log.Anchorer;
import dev.lethe.store.log.LogTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** The ceilings of the two stages that run once however large the cluster is. */
final class SerialStages {
  private static final InputPartition PARTITION = new InputPartition(Lane.WRITES, 0);

  /** As many as fill a chunk of the usual writes. */
  private static final int ENTRIES_PER_CHUNK = 1200;

  private static final int CHUNKS_PER_COMMIT = 100;
  private static final int ERASURES_PER_COMMIT = 10_000;
  private static final int PROOFS = 2000;

  private final Lab lab;
  private final Store store;
  private final long fence;
  private long batch;
  private long offset;

  private SerialStages(Lab lab, Store store) {
    this.lab = lab;
    this.store = store;
    UUID deployment = UUID.randomUUID();
    fence = store.db().getExclusive(tx -> Attempts.begin(tx, deployment));
    Layout layout = store.kafka().layout();
    Offsets.claim(store, fence, layout, layout.partitions());
  }

  static void run(Lab lab) throws Exception {
    try (Site site = Site.create(lab, Map.of())) {
      SerialStages stages = new SerialStages(lab, site.store);
      stages.growLog(lab.scaled(10_000_000));
      stages.verifyLog(site.folder);
      stages.commitErasures();
    }
  }

  /**
   * Commits and anchors write entries. Phase 1 is left off the clock, since it runs in parallel.
   */
  private void growLog(long size) {
    List<Double> commits = new ArrayList<>();
    List<Double> appends = new ArrayList<>();
    int perCommit = lab.scaled(CHUNKS_PER_COMMIT) * ENTRIES_PER_CHUNK;
    while (offset < size) {
      List<Prepared> chunks =
          Stream.generate(this::stageEntries).limit(lab.scaled(CHUNKS_PER_COMMIT)).toList();
      commits.add(perCommit / publish(chunks));
      long startNanos = System.nanoTime();
      Anchorer.catchUp(store);
      appends.add(perCommit / Figures.secondsSince(startNanos));
      if (offset >= size / 10 && lab.figures.get("merkle_entries_per_s_at_1_million").isEmpty()) {
        reportTree("1_million", appends);
      }
    }
    reportTree("10_million", appends);
    lab.figures.put("committer_writes_per_s", Figures.median(commits));
  }

  private void reportTree(String size, List<Double> appends) {
    lab.figures.put(
        "merkle_entries_per_s_at_" + size,
        Figures.median(appends.subList(Math.max(0, appends.size() - 5), appends.size())));
    Anchor anchor = store.log().latest().orElseThrow();
    TiledLog log = store.log().read(anchor);
    long startNanos = System.nanoTime();
    new Random(1)
        .longs(PROOFS, 0, anchor.checkpoint().size())
        .forEach(index -> Certificate.assemble(log, anchor.note(), new byte[Ref.BYTES], index));
    lab.figures.put("proof_us_at_" + size, 1e6 * Figures.secondsSince(startNanos) / PROOFS);
  }

  private void verifyLog(DataFolder folder) throws Exception {
    CommandLineCost.Call call =
        CommandLineCost.call(
            "-Xmx48m",
            "log",
            "verify",
            folder.anchor().toString(),
            "--key",
            folder.verifierKeys().toString());
    lab.figures.put("log_verify_10_million_in_48_mb_heap_s", call.seconds());
  }

  private void commitErasures() {
    List<Double> rates = new ArrayList<>();
    int count = lab.scaled(ERASURES_PER_COMMIT);
    for (int round = 0; round < 5; round++) {
      Chunk chunk = new Chunk(store.policy(), fence, batch);
      Set<Owner> owners = new HashSet<>();
      for (int n = 0; n < count; n++) {
        Subject subject = Workload.subject(round * count + n);
        Pepper.Identity who = store.pepper().identify(subject);
        Origin origin = new Origin(fence, new Place(PARTITION, offset++), 0, false, null);
        Request.Erase erase =
            Request.Erase.of(
                origin, store.pepper(), who, new Header(subject, "dsr", null, "gdpr-17", null));
        chunk.add(new Decision.Referred(erase, new Decision.Count(0, 0)));
        owners.add(new Owner(who.ref(), 0));
      }
      store.keyring().obtain(fence, owners);
      rates.add(count / publish(List.of(chunk.stage(store.db()))));
    }
    lab.figures.put("committer_erasures_per_s", Figures.median(rates));
  }

  /** Stages a chunk's entries without its ciphertext, which neither serial stage reads. */
  private Prepared stageEntries() {
    long first = offset;
    byte[] pseudonym = Primitives.random(16);
    byte[] hash = Primitives.random(32);
    Bundle.Builder entries = new Bundle.Builder();
    while (offset < first + ENTRIES_PER_CHUNK) {
      entries.add(
          new Entry.Stored(
              pseudonym,
              0,
              "consent",
              hash,
              System.currentTimeMillis(),
              new Place(PARTITION, offset++)));
    }
    Chunk placeholder = new Chunk(store.policy(), fence, batch);
    placeholder.markClear(Ref.NOBODY);
    List<Bundle> bundles = entries.build();
    return new Prepared(
        fence,
        placeholder.stage(store.db()).chunks(),
        store.db().get(tx -> LogTable.stage(tx, bundles)),
        List.of(),
        Map.of(PARTITION, new Span(first, offset, 0)),
        false,
        Notices.NOTHING_AT_HAND);
  }

  private double publish(List<Prepared> chunks) {
    long startNanos = System.nanoTime();
    Publisher.publish(store, Prepared.join(chunks), ++batch);
    return Figures.secondsSince(startNanos);
  }
}
