/** Who may ask, and the guarded way to the database that their questions take. */
package dev.lethe.console.access;
