package dev.lethe.console.search;

import dev.lethe.store.subject.Memories;

/** A memory that a search found. */
public record Hit(Memories.Version version, double score) {}
