/** Seeded commands, and a record of what was sent and answered. */
package dev.lethe.chaos.workload;
