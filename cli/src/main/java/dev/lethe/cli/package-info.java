/** The {@code lethe} command: one class for each call. */
package dev.lethe.cli;
