/**
 * What goes into Lethe and what comes back: commands, their JSON form, and results.
 *
 * <p>No {@code toString} and no message in this package shows personal data.
 */
package dev.lethe.core.command;
