package dev.lethe.cli.importing;

/**
 * The rows on a run of the table's pages, at one moment.
 *
 * @param print a sum over the rows' places and transaction ids, which any change to them changes
 */
public record Range(long number, long rows, long print) {}
