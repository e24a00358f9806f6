package dev.lethe.operators.subject;

import dev.lethe.core.subject.Lifecycle;

/**
 * What keyed state holds about a subject. It is never a key, and it counts only as far as the
 * database has published the batch that wrote it.
 *
 * @param fence the attempt that wrote it
 * @param batch the last batch that it reflects
 * @param memories how many distinct memories the present generation has
 */
public record SubjectState(long fence, long batch, Lifecycle lifecycle, long memories) {}
