package dev.lethe.operators.subject;

import dev.lethe.core.subject.Lifecycle;

/**
 * What keyed state holds about a subject, beside their {@link Tally}. It is never a key. It may lag
 * behind the database, and it counts only if the database has published the batch that wrote it.
 *
 * @param fence the attempt that wrote it
 * @param batch the batch that wrote it; the tally has all earlier ones
 * @param digests how many digests of the present generation are in keyed state
 * @param compactAt the number of digests at which repeats are next looked for
 */
public record SubjectState(
    long fence, long batch, Lifecycle lifecycle, long digests, long compactAt) {}
