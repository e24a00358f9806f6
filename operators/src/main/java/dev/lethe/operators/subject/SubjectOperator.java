package dev.lethe.operators.subject;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Verb;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.operators.flink.Initializer;
import dev.lethe.operators.flink.Metrics;
import dev.lethe.operators.flink.StoreOperator;
import dev.lethe.store.Backends;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Decides and encrypts each subject's writes in order, and leaves the rest to the committer.
 *
 * <p>A write of a subject who is at hand takes no round trip. Everything else waits in memory, up
 * to the next checkpoint at most, for one shared round of queries.
 */
public final class SubjectOperator extends StoreOperator<Request, Decision>
    implements Triggerable<Ref, VoidNamespace> {
  private static final long serialVersionUID = 1L;
  private static final int MAX_WAITING = 2000;
  private static final int MAX_WAITING_BYTES = 8 << 20;

  private transient Residents residents;
  private transient Counter cacheHits;
  private transient Counter cacheMisses;
  private transient Unsettled unsettled;
  private transient InternalTimerService<VoidNamespace> expiries;
  private transient List<Request> waiting;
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
    unsettled = new Unsettled(store.db(), residents);
    expiries = getInternalTimerService("expiries", VoidNamespaceSerializer.INSTANCE, this);
    waiting = new ArrayList<>();
    cacheHits = getMetricGroup().counter(Metrics.CACHE_HITS);
    cacheMisses = getMetricGroup().counter(Metrics.CACHE_MISSES);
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
    if (request instanceof Request.Expire expire) {
      expiries.registerProcessingTimeTimer(VoidNamespace.INSTANCE, expire.dueMs());
      return;
    }
    if (request instanceof Request.Write write) {
      unsettled.listenIfDue();
      Resident subject = residents.get(write.ref());
      (subject == null ? cacheMisses : cacheHits).inc();
      if (subject != null && subject.isReady() && write.others().isEmpty()) {
        write(write, subject);
        return;
      }
      waitingBytes += write.plaintext().length;
    }
    queue(request);
  }

  @Override
  public void onProcessingTime(InternalTimer<Ref, VoidNamespace> timer) throws Exception {
    // A restored timer can ring before this attempt has a fence. The feed sets it again.
    if (fence != 0) {
      residents.enter(fence, batch);
      queue(new Request.Expire(fence, timer.getKey(), timer.getTimestamp()));
    }
  }

  @Override
  public void onEventTime(InternalTimer<Ref, VoidNamespace> timer) {
    throw new IllegalStateException("no timer is set in event time");
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    decideWaiting();
    residents.evict();
    unsettled.endBatch();
    batch = checkpointId;
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    unsettled.completed(checkpointId);
    // The commit's answers are about to go out, and writes may follow on them.
    if (fence != 0) {
      unsettled.listen();
    }
  }

  @Override
  public void close() throws Exception {
    if (residents != null) {
      residents.close();
    }
    super.close();
  }

  private void queue(Request request) throws Exception {
    Resident subject = residents.get(request.ref());
    if (subject != null && !isAside(request)) {
      subject.waiting = true;
    }
    waiting.add(request);
    if (waiting.size() >= MAX_WAITING || waitingBytes >= MAX_WAITING_BYTES) {
      decideWaiting();
      residents.evict();
    }
  }

  private void decideWaiting() throws Exception {
    if (waiting.isEmpty()) {
      return;
    }
    unsettled.listen();
    List<Request> own = ownPart();
    residents.load(own.stream().map(Request::ref).collect(Collectors.toSet()));
    fetchKeys(own);
    for (Request request : waiting) {
      Resident subject = isAside(request) ? null : residents.get(request.ref());
      if (subject != null && request instanceof Request.Write write) {
        subject.waiting = false;
        write(write, subject);
        continue;
      }
      Decision.Count tally =
          subject != null && request instanceof Request.Erase ? residents.surrender(subject) : null;
      emit(new Decision.Referred(request, tally));
      if (unsettles(request)) {
        unsettled.add(request.ref(), batch);
      }
    }
    waiting.clear();
    waitingBytes = 0;
  }

  /** Returns the waiting writes that this operator decides, and the erasures that it counts for. */
  private List<Request> ownPart() {
    Set<Ref> passed = new HashSet<>();
    List<Request> own = new ArrayList<>();
    for (Request request : waiting) {
      if ((request instanceof Request.Write || request instanceof Request.Erase)
          && !isAside(request)
          && !unsettled.contains(request.ref())
          && !passed.contains(request.ref())) {
        own.add(request);
      }
      if (unsettles(request)) {
        passed.add(request.ref());
      }
    }
    return own;
  }

  private void fetchKeys(List<Request> own) {
    Set<Owner> owners = new LinkedHashSet<>();
    for (Request request : own) {
      Resident subject = requireNonNull(residents.get(request.ref()));
      if (request instanceof Request.Write write
          && subject.key == null
          && subject.lifecycle.refusal(write).isEmpty()) {
        owners.add(new Owner(subject.ref, subject.lifecycle.generation()));
      }
    }
    store
        .keyring()
        .obtain(fence, owners)
        .forEach((owner, key) -> requireNonNull(residents.get(owner.ref())).key = key);
  }

  private void write(Request.Write write, Resident subject) throws Exception {
    Optional<Reason> refusal = subject.lifecycle.refusal(write);
    if (refusal.isEmpty()) {
      SubjectKey key = requireNonNull(subject.key);
      UUID digest = key.digest(write.memoryId());
      refusal = subject.bars.refusal(write, digest, store.pepper());
      if (refusal.isEmpty()) {
        residents.count(subject, digest);
        MemoryRow row =
            key.encrypt(digest, fence, batch, serial++, write.effectiveTimeMs(), write.plaintext());
        emit(
            Decision.Stored.of(
                write, key, row, subject.tally.takeFoundRepeats(), unsettled.heard()));
        return;
      }
    }
    emit(new Decision.Refused(write.origin(), write.ref(), refusal.get()));
  }

  /** Says whether a request has no bearing on its subject's own key, or on what they may write. */
  private static boolean isAside(Request request) {
    if (request instanceof Request.Other other) {
      return other.command() instanceof Command.Lineage
          || other.command() instanceof Command.Ruled
          || other.command().type().equals(Verb.EXPORT.wire())
          || other.command().type().equals(Verb.PROBE.wire());
    }
    return request instanceof Request.Write write && !write.others().isEmpty();
  }

  private static boolean unsettles(Request request) {
    return !isAside(request) && !(request instanceof Request.Write);
  }
}
