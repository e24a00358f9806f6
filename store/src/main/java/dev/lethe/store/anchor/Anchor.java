package dev.lethe.store.anchor;

import dev.lethe.core.note.Checkpoint;

/**
 * A signed checkpoint that holds its place in the log's history.
 *
 * @param sequence that place, counted from 0 without gaps
 * @param note the checkpoint as signed
 * @param versionId the store's version of the history object
 */
public record Anchor(long sequence, Checkpoint checkpoint, String note, String versionId) {}
