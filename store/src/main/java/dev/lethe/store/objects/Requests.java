package dev.lethe.store.objects;

import java.util.concurrent.atomic.LongAdder;

/** Counts of requests, by the kinds that S3 bills. */
public record Requests(long gets, long puts, long lists) {
  public long total() {
    return gets + puts + lists;
  }

  static final class Counter {
    final LongAdder gets = new LongAdder();
    final LongAdder puts = new LongAdder();
    final LongAdder lists = new LongAdder();

    Requests snapshot() {
      return new Requests(gets.sum(), puts.sum(), lists.sum());
    }
  }
}
