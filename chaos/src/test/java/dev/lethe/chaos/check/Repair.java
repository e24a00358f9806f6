package dev.lethe.chaos.check;

/**
 * A restore that an operator ran.
 *
 * @param backedUp the size of the log in the database's backup: only later writes may be lost
 * @param reported how far results had been sent, as far as the damaged database knew
 * @param logSize the size of the log afterwards
 */
public record Repair(long backedUp, long reported, long logSize) {}
