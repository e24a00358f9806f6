package dev.lethe.core.command;

/** Where a command stands in Kafka. Results name commands this way, since ids can be personal. */
public record Position(String topic, int partition, long offset) {}
