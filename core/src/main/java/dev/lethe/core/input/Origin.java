package dev.lethe.core.input;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a record apart from its command.
 *
 * @param fence the job attempt that read it
 * @param sentAtMs its Kafka timestamp
 * @param clear whether Kafka holds any of it unsealed
 */
public record Origin(
    long fence, Place place, long sentAtMs, boolean clear, @Nullable UUID ticket) {}
