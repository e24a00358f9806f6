package dev.lethe.store.log;

import dev.lethe.core.merkle.Tile;
import dev.lethe.core.note.Checkpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the Merkle tree gained.
 *
 * @param head the tree to sign once the tiles are stored, or null if it is not time for that
 */
public record LogUpdate(List<Tile> tiles, @Nullable Checkpoint head) {}
