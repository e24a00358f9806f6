package dev.lethe.operators.codec;

import dev.lethe.core.input.Place;
import org.jspecify.annotations.Nullable;

/** A Kafka record, and the attempt that read it. One from nowhere only announces the attempt. */
public record Incoming(
    long fence, Place place, long sentAtMs, boolean hasKey, byte @Nullable [] value) {}
