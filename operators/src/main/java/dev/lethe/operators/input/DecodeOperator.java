package dev.lethe.operators.input;

import dev.lethe.core.subject.Decoder;
import dev.lethe.core.subject.Request;
import dev.lethe.operators.codec.Incoming;
import dev.lethe.operators.flink.StoreOperator;
import dev.lethe.store.Backends;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Opens and parses each record, and finds its subject's ref. */
public final class DecodeOperator extends StoreOperator<Incoming, Request> {
  private static final long serialVersionUID = 1L;

  /** Made at the first record, since only then is the database sure to be set up. */
  private transient @Nullable Decoder decoder;

  private transient @Nullable ExpiryFeed expiries;

  public DecodeOperator(Backends backends) {
    super(backends);
  }

  @Override
  public void processElement(StreamRecord<Incoming> element) {
    Incoming in = element.getValue();
    if (!in.place().isRecord()) {
      if (getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0) {
        expiries = new ExpiryFeed(store.db(), in.fence());
      }
      return;
    }
    if (decoder == null) {
      decoder = store.decoder();
    }
    emit(decoder.decode(in.fence(), in.place(), in.sentAtMs(), in.hasKey(), in.value()));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    if (decoder != null) {
      decoder.expire();
    }
    if (expiries != null) {
      expiries.poll().forEach(this::emit);
    }
  }
}
