package dev.lethe.sinks;

import dev.lethe.core.subject.Decision;
import dev.lethe.operators.codec.PreparedCodec;
import dev.lethe.operators.flink.CodecType;
import dev.lethe.store.Backends;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Commits decisions exactly once, without XA.
 *
 * <pre>
 * decisions ─► writer ─┐
 * decisions ─► writer ─┼─► committer ─► the log's size
 * decisions ─► writer ─┘
 * </pre>
 *
 * <p>Writers load ciphertext and log entries that no reader can see. When a checkpoint's barrier
 * has come from all of them, the committer publishes the lot, with the input offsets, in one
 * transaction, and only then passes the barrier on. So the database is never behind a completed
 * checkpoint, and the sink keeps no state of its own.
 *
 * <p>It assumes aligned, exactly-once checkpoints, and a source that starts from the database's
 * offsets.
 */
public final class TwoPhaseJdbcSink {
  private TwoPhaseJdbcSink() {}

  /** Attaches the sink, and returns the log's size after each commit. */
  public static DataStream<Long> attach(DataStream<Decision> decisions, Backends backends) {
    return decisions
        .transform(
            "Phase 1: load ciphertext",
            new CodecType<>(new PreparedCodec()),
            new StagingWriter(backends))
        .uid("lethe-writer")
        .global()
        .transform("Phase 2: commit", Types.LONG, new Committer(backends))
        .uid("lethe-committer")
        .forceNonParallel()
        .setBufferTimeout(0);
  }
}
