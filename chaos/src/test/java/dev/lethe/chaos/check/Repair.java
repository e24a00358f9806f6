package dev.lethe.chaos.check;

import dev.lethe.core.input.Place;
import java.util.Set;

/**
 * A restore that an operator ran.
 *
 * @param backedUp the size of the log in the database's backup: only later writes may be lost
 * @param reported how far results had been sent, as far as the damaged database knew
 * @param unsigned erasures that had shredded their keys, and whose entries the damage took
 * @param logSize the size of the log afterwards
 */
public record Repair(long backedUp, long reported, Set<Place> unsigned, long logSize) {}
