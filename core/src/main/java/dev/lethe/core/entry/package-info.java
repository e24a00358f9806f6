/** What the log says, and how entries are packed into bundles. */
package dev.lethe.core.entry;
