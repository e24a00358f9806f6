package dev.lethe.client;

import dev.lethe.core.command.Header;
import dev.lethe.core.command.Result;
import dev.lethe.core.seal.Payload;
import java.util.concurrent.CompletableFuture;

/**
 * A command that has no answer yet.
 *
 * @param sequence its place among all the commands of one client
 * @param timestampMs its Kafka timestamp, however often it is sent
 * @param windowBytes how much of the window it holds
 */
record Pending(
    long sequence,
    long timestampMs,
    String topic,
    Header header,
    boolean isWrite,
    Payload payload,
    int windowBytes,
    CompletableFuture<Result> future) {}
