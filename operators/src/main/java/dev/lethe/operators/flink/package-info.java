/** What all of Lethe's operators need from Flink: types, background work and halting. */
package dev.lethe.operators.flink;
