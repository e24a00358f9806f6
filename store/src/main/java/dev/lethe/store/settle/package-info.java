/**
 * The committer's own decisions: every command but a plain write, decided in order against the
 * database, which has the last word.
 */
package dev.lethe.store.settle;
