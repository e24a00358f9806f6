/** What one start of the job may commit: its fence, its offsets, and notices to its operators. */
package dev.lethe.store.attempt;
