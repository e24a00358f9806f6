package dev.lethe.core.subject;

/** Whose key it is: a subject, in one of their lives between erasures. */
public record Owner(Ref ref, long generation) {}
