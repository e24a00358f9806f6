/** Probes: what a stored vector gives away, and what can still be opened after an erasure. */
package dev.lethe.store.probe;
