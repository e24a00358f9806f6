package dev.lethe.operators.input;

import org.apache.flink.api.connector.source.SourceEvent;

/** Tells a reader its attempt's fence. It arrives before the attempt's first split. */
record AttemptStarted(long fence) implements SourceEvent {}
