package dev.lethe.core.input;

/** A partition of an input topic, written as {@code writes/3}. */
public record InputPartition(Lane lane, int number) {
  public static InputPartition parse(String text) {
    int slash = text.indexOf('/');
    return new InputPartition(
        Lane.parse(text.substring(0, slash)), Integer.parseInt(text.substring(slash + 1)));
  }

  @Override
  public String toString() {
    return lane.wire() + "/" + number;
  }
}
