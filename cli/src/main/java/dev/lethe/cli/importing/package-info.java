/**
 * Moves a pgvector table into Lethe.
 *
 * <p>The table is read in ranges of its pages, not of its keys: Flink logs each split, and a key
 * can be personal. Progress is a {@link dev.lethe.cli.importing.Receipts receipt} for each range,
 * so the job needs no Flink state, and takes no checkpoint that could hold a row.
 */
package dev.lethe.cli.importing;
