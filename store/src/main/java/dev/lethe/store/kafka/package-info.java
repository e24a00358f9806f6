/** What Lethe asks of Kafka besides reading its input. */
package dev.lethe.store.kafka;
