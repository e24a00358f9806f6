/** The log's way from the database to a signed checkpoint. */
package dev.lethe.store.log;
