package dev.lethe.operators.codec;

/**
 * What keyed state holds about a subject, beside their tally. It is never a key. It may lag behind
 * the database, and it counts only if the database has published the batch that wrote it.
 *
 * @param fence the attempt that wrote it
 * @param batch the batch that wrote it; the tally has all earlier ones
 * @param generation the one that the tally is of
 * @param digests how many digests are in keyed state
 * @param compactAt the number of digests at which repeats are next looked for
 */
public record SubjectState(long fence, long batch, long generation, long digests, long compactAt) {}
