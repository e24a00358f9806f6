/** The checker. It knows nothing of the faults, and compares what was sent with what came of it. */
package dev.lethe.chaos.check;
