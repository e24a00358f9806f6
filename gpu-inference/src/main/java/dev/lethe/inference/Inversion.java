package dev.lethe.inference;

/**
 * The best text found for a vector.
 *
 * @param text someone's words: never store or log it
 * @param cosine between the vector and that of the text
 */
public record Inversion(String text, double cosine) {
  @Override
  public String toString() {
    return "Inversion[cosine=" + cosine + "]";
  }
}
