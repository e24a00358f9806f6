package dev.lethe.agents.forensics;

import java.util.List;

/**
 * What the checks showed. Nothing in it is a model's word.
 *
 * @param findings why it is no pass, or what a pass leaves open
 * @param providers those that answered, in the order of their first answers
 */
public record Report(
    Verdict verdict, List<String> findings, List<String> providers, List<Step> trace) {
  /** Only {@link #ERASED} is a pass. */
  public enum Verdict {
    /** Every check passed, at the stage {@code final}. */
    ERASED,
    /** Unreadable through Lethe, but a backup could still be opened. */
    PENDING,
    /** The person is active, restricted or unknown. */
    NOT_ERASED,
    /** A check did not run for this person's erasure. */
    INCOMPLETE,
    /** A check ran and failed. */
    FAILED
  }
}
