package dev.lethe.operators.flink;

import dev.lethe.store.Backends;
import dev.lethe.store.Store;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** An operator with its own handles on the installation. */
public abstract class StoreOperator<I, O> extends AbstractStreamOperator<O>
    implements OneInputStreamOperator<I, O> {
  private static final long serialVersionUID = 1L;

  private final Backends backends;
  protected transient Store store;

  protected StoreOperator(Backends backends) {
    this.backends = backends;
  }

  @Initializer
  @Override
  public void open() throws Exception {
    super.open();
    store = new Store(backends);
    getMetricGroup().gauge(Metrics.TRANSACTION_RETRIES, store.db()::retries);
    getMetricGroup().gauge(Metrics.VAULT_CALLS, store::vaultCalls);
    getMetricGroup().gauge(Metrics.BUCKET_CALLS, store::bucketCalls);
  }

  protected final void emit(O value) {
    output.collect(new StreamRecord<>(value));
  }

  /** Closes the store, on the task's thread. An operator whose own thread uses it does so there. */
  protected void closeStore() {
    store.close();
  }

  @Override
  public void close() throws Exception {
    if (store != null) {
      closeStore();
    }
    super.close();
  }
}
