/** The log's way from the database to a signed checkpoint, and of results to Kafka. */
package dev.lethe.store.log;
