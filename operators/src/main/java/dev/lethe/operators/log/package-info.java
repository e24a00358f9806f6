/**
 * The operators behind the committer: Merkle append, the finaliser, the sweeper and the monitor.
 */
package dev.lethe.operators.log;
