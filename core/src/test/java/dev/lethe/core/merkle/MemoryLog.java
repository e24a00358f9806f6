package dev.lethe.core.merkle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.LocalSigner;
import dev.lethe.core.note.VerifierKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A signed log whose tiles a test can reach into. */
public final class MemoryLog implements TileSource {
  public static final String ORIGIN = "example.com/log";

  final Map<String, List<byte[]>> files = new TreeMap<>();
  final LocalSigner signer = LocalSigner.generate(ORIGIN);
  TreeBuilder tree = TreeBuilder.empty();

  static byte[] entry(long index) {
    return ("entry " + index).getBytes(UTF_8);
  }

  static MemoryLog of(long size) {
    MemoryLog log = new MemoryLog();
    log.growTo(size);
    return log;
  }

  Checkpoint growTo(long size) {
    while (tree.size() < size) {
      tree.append(entry(tree.size()), this::add);
    }
    return checkpoint();
  }

  public long append(String entry) {
    tree.append(entry.getBytes(UTF_8), this::add);
    return tree.size() - 1;
  }

  public Checkpoint checkpoint() {
    tree.partialTiles().forEach(this::add);
    return new Checkpoint(ORIGIN, tree.size(), tree.root());
  }

  public String note() {
    return checkpoint().sign(List.of(signer));
  }

  public List<VerifierKey> keys() {
    return List.of(signer.verifierKey());
  }

  public TiledLog read() {
    return new TiledLog(this, checkpoint());
  }

  void writeTo(Path folder) throws IOException {
    Files.writeString(folder.resolve("checkpoint"), note());
    for (Map.Entry<String, List<byte[]>> file : files.entrySet()) {
      Path path = folder.resolve(file.getKey());
      Files.createDirectories(path.getParent());
      Files.write(path, file.getValue().get(0));
    }
  }

  void add(Tile tile) {
    files.computeIfAbsent(tile.path(), path -> new ArrayList<>()).add(tile.bytes());
  }

  @Override
  public List<byte[]> candidates(String path) {
    return files.getOrDefault(path, List.of());
  }
}
