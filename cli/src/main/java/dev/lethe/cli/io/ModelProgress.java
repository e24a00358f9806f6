package dev.lethe.cli.io;

import dev.lethe.inference.hub.Progress;

/** Shows a bar for each download, and for other long work while a model loads. */
public final class ModelProgress implements Progress, AutoCloseable {
  private String unit = "";
  private ProgressBar bar = new ProgressBar(unit);

  @Override
  public void update(String unit, long done, long total) {
    if (!unit.equals(this.unit)) {
      bar.close();
      bar = new ProgressBar(unit);
      this.unit = unit;
    }
    bar.update(done, total);
    if (done == total) {
      bar.clear();
    }
  }

  @Override
  public void close() {
    bar.close();
  }
}
