package dev.lethe.bench;

import dev.lethe.client.LetheClient;
import dev.lethe.core.command.Command;
import dev.lethe.core.note.Signer;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.jobs.ConfiguredBackends;
import dev.lethe.jobs.LetheJob;
import dev.lethe.jobs.LetheOptions;
import dev.lethe.store.Backends;
import dev.lethe.store.finality.Rotation;
import dev.lethe.store.finality.Step;
import dev.lethe.store.objects.ObjectStore;
import dev.lethe.store.vault.Vault;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The requests that the job makes of its object stores and its vault, at a cluster's anchor
 * interval. They are counted on the folder implementations, and priced as S3's and KMS's.
 */
final class RequestCost {
  private static final double DOLLARS_PER_PUT_OR_LIST = 0.005 / 1000;
  private static final double DOLLARS_PER_GET = 0.0004 / 1000;
  private static final double DOLLARS_PER_KMS_CALL = 0.03 / 10_000;
  private static final double DOLLARS_PER_SIGNATURE = 0.15 / 10_000;
  private static final int ERASURES = 1000;
  private static final int ERASURES_PER_SECOND = 100;

  /** The job runs in this JVM, so whatever it opens can be found here. */
  private static final List<ObjectStore> STORES = new CopyOnWriteArrayList<>();

  private static final List<Vault> VAULTS = new CopyOnWriteArrayList<>();
  private static final AtomicLong SIGNATURES = new AtomicLong();

  private record Count(long writes, long reads, long vaultCalls, long signatures) {
    static Count now() {
      return new Count(
          STORES.stream().mapToLong(s -> s.requests().puts() + s.requests().lists()).sum(),
          STORES.stream().mapToLong(s -> s.requests().gets()).sum(),
          VAULTS.stream().mapToLong(Vault::calls).sum(),
          SIGNATURES.get());
    }
  }

  private RequestCost() {}

  static void run(Lab lab) throws Exception {
    Map<String, String> cluster =
        Map.of(
            LetheOptions.ANCHOR_INTERVAL.key(),
            "1 min",
            LetheOptions.ROTATION_INTERVAL.key(),
            "1 d");
    int writes = lab.scaled(1_000_000);
    int erasures = lab.scaled(ERASURES);
    try (Site site = Site.create(lab, cluster);
        LetheClient client =
            new LetheClient(site.store.backends().kafka(), site.store.policy().topics())) {
      site.preload(writes, new Workload(10_000, 0, 0).writes());
      Backends counted = new Counted(site.options);
      Count start = Count.now();
      lab.flink.submit(LetheJob.NAME, env -> LetheJob.build(env, counted));
      site.awaitCommitted();
      // A reopening is anchored at once, which spares waiting out the last interval.
      client.send(Command.reopen(Workload.subject(0))).join();
      Count written = Count.now();
      report(lab, "per_million_writes", start, written, 1e6 / writes);

      for (int n = 0; n < erasures; n++) {
        CompletableFuture<?> unused = client.send(Workload.erasure(n));
        Thread.sleep(1000 / ERASURES_PER_SECOND);
      }
      client.flush();
      long rotation = site.store.db().getExclusive(Rotation::request);
      lab.await(
          () ->
              site.store
                  .db()
                  .get(tx -> Rotation.numbered(tx, rotation))
                  .filter(r -> r.step() == Step.FINISHED)
                  .isPresent());
      site.awaitAnchored();
      Lab.expect(erasures, site.count("final_erasures"), "final erasures");
      report(lab, "per_1000_erasures", written, Count.now(), 1e3 / erasures);
    }
  }

  private static void report(Lab lab, String per, Count before, Count after, double factor) {
    double writes = (after.writes - before.writes) * factor;
    double reads = (after.reads - before.reads) * factor;
    double vaultCalls = (after.vaultCalls - before.vaultCalls) * factor;
    double signatures = (after.signatures - before.signatures) * factor;
    lab.figures.put("s3_puts_and_lists_" + per, writes);
    lab.figures.put("s3_gets_" + per, reads);
    lab.figures.put("kms_key_calls_" + per, vaultCalls);
    lab.figures.put("kms_signatures_" + per, signatures);
    lab.figures.put(
        "dollars_" + per,
        writes * DOLLARS_PER_PUT_OR_LIST
            + reads * DOLLARS_PER_GET
            + vaultCalls * DOLLARS_PER_KMS_CALL
            + signatures * DOLLARS_PER_SIGNATURE);
  }

  private record CountedSigner(Signer signer) implements Signer {
    @Override
    public VerifierKey verifierKey() {
      return signer.verifierKey();
    }

    @Override
    public byte[] sign(byte[] text) {
      SIGNATURES.incrementAndGet();
      return signer.sign(text);
    }
  }

  private static final class Counted extends ConfiguredBackends {
    private static final long serialVersionUID = 1L;

    Counted(Map<String, String> options) {
      super(options);
    }

    @Override
    public Vault vault() {
      return remember(VAULTS, super.vault());
    }

    @Override
    public ObjectStore anchorStore() {
      return remember(STORES, super.anchorStore());
    }

    @Override
    public ObjectStore exportStore() {
      return remember(STORES, super.exportStore());
    }

    @Override
    public List<Signer> signers() {
      return super.signers().stream().<Signer>map(CountedSigner::new).toList();
    }

    private static <T> T remember(List<T> all, T opened) {
      all.add(opened);
      return opened;
    }
  }
}
