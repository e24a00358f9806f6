package dev.lethe.operators.subject;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.command.Reason;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.operators.flink.Initializer;
import dev.lethe.operators.flink.StoreOperator;
import dev.lethe.store.Backends;
import dev.lethe.store.subject.RequestId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Decides each subject's requests in order, and encrypts the writes.
 *
 * <p>A write of a subject who is at hand takes no round trip. Everything else waits in memory, up
 * to the next checkpoint at most, for one shared round of queries.
 */
public final class SubjectOperator extends StoreOperator<Request, Decision> {
  private static final long serialVersionUID = 1L;
  private static final int MAX_WAITING = 2000;
  private static final int MAX_WAITING_BYTES = 8 << 20;

  /** A request, and its subject's lifecycle on either side of it. */
  private record Ruling(Request request, Resident subject, Lifecycle before, Lifecycle after) {}

  private transient Residents residents;
  private transient List<Request> waiting;
  private transient Set<Ref> absent;

  /** Command ids that the database may not have yet, by the batch that had them. */
  private transient Map<RequestId, Long> recentIds;

  private transient long waitingBytes;
  private transient long fence;

  /** The id of the last checkpoint. Its successor publishes what is tagged with it. */
  private transient long batch;

  private transient long serial;

  public SubjectOperator(Backends backends) {
    super(backends);
  }

  @Initializer
  @Override
  public void open() throws Exception {
    super.open();
    residents = new Residents(this, store.db());
    waiting = new ArrayList<>();
    absent = new HashSet<>();
    recentIds = new HashMap<>();
  }

  @Override
  public void processElement(StreamRecord<Request> element) throws Exception {
    Request request = element.getValue();
    fence = request.origin().fence();
    residents.enter(fence, batch);
    if (request instanceof Request.Rejected rejected) {
      emit(new Decision.Rejected(rejected.origin(), rejected.about(), rejected.reason()));
      return;
    }
    Resident subject = residents.get(request.ref());
    if (request instanceof Request.Write write) {
      if (subject != null
          && !subject.waiting
          && (subject.key != null || subject.lifecycle.erased())) {
        write(write, subject, subject.lifecycle, Map.of());
        return;
      }
      waitingBytes += write.plaintext().length;
    }
    if (subject == null) {
      absent.add(request.ref());
    } else {
      subject.waiting = true;
    }
    waiting.add(request);
    if (waiting.size() >= MAX_WAITING || waitingBytes >= MAX_WAITING_BYTES) {
      decideWaiting();
      residents.evict();
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    decideWaiting();
    residents.evict();
    batch = checkpointId;
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    // The committer publishes before it lets a checkpoint through.
    recentIds.values().removeIf(seenIn -> seenIn < checkpointId);
  }

  @Override
  public void close() throws Exception {
    if (residents != null) {
      residents.close();
    }
    super.close();
  }

  private void decideWaiting() throws Exception {
    if (waiting.isEmpty()) {
      return;
    }
    residents.load(absent);
    List<Ruling> rulings = rule();
    Map<Owner, SubjectKey> keys = store.keyring().obtain(fence, ownersWithoutKey(rulings));
    for (Ruling ruling : rulings) {
      Resident subject = ruling.subject();
      subject.waiting = false;
      if (ruling.request() instanceof Request.Write write) {
        write(write, subject, ruling.before(), keys);
      } else {
        boolean erases = ruling.after().generation() != ruling.before().generation();
        long memories = erases ? residents.erase(subject) : 0;
        emit(new Decision.Changed((Request.Change) ruling.request(), ruling.after(), memories));
        residents.save(subject);
      }
    }
    waiting.clear();
    absent.clear();
    waitingBytes = 0;
  }

  /** Moves each lifecycle through the waiting requests. That shows which keys they need. */
  private List<Ruling> rule() {
    List<RequestId> ids =
        waiting.stream()
            .flatMap(
                r ->
                    r instanceof Request.Change change
                        ? RequestId.toLookUp(
                            change, requireNonNull(residents.get(r.ref())).lifecycle)
                        : Stream.empty())
            .toList();
    Set<RequestId> committed =
        ids.isEmpty() ? Set.of() : store.db().get(tx -> RequestId.read(tx, ids)).keySet();
    List<Ruling> rulings = new ArrayList<>();
    for (Request request : waiting) {
      Resident subject = requireNonNull(residents.get(request.ref()));
      Lifecycle before = subject.lifecycle;
      if (request instanceof Request.Change change
          && RequestId.of(change)
              .filter(id -> committed.contains(id) || recentIds.putIfAbsent(id, batch) != null)
              .isEmpty()) {
        subject.lifecycle = before.after(change);
      }
      rulings.add(new Ruling(request, subject, before, subject.lifecycle));
    }
    return rulings;
  }

  private static Set<Owner> ownersWithoutKey(List<Ruling> rulings) {
    Set<Owner> owners = new LinkedHashSet<>();
    for (Ruling ruling : rulings) {
      if (ruling.request() instanceof Request.Write write
          && ruling.before().refusal(write).isEmpty()) {
        Owner owner = new Owner(write.ref(), ruling.before().generation());
        SubjectKey key = ruling.subject().key;
        if (key == null || !key.owner().equals(owner)) {
          owners.add(owner);
        }
      }
    }
    return owners;
  }

  private void write(
      Request.Write write, Resident subject, Lifecycle lifecycle, Map<Owner, SubjectKey> fetched)
      throws Exception {
    Optional<Reason> refusal = lifecycle.refusal(write);
    if (refusal.isPresent()) {
      emit(new Decision.Refused(write.origin(), write.ref(), refusal.get()));
      return;
    }
    if (subject.key == null) {
      subject.key = fetched.get(new Owner(write.ref(), lifecycle.generation()));
    }
    SubjectKey key = requireNonNull(subject.key);
    UUID digest = key.digest(write.memoryId());
    residents.count(subject, digest);
    boolean replaces = subject.tally.takeFoundRepeats();
    emit(Decision.Stored.encrypt(write, key, digest, fence, batch, serial++, replaces));
  }
}
