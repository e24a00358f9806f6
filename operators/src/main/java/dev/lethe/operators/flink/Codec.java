package dev.lethe.operators.flink;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;

/**
 * The bytes of one immutable type, in state or between tasks. Implementations are public and have a
 * public constructor without arguments, since a savepoint names them.
 */
public interface Codec<T> extends Serializable {
  Class<T> type();

  /** Raised whenever the bytes change. It is written before every value. */
  default int version() {
    return 1;
  }

  void write(T value, DataOutput out) throws IOException;

  T read(DataInput in) throws IOException;
}
