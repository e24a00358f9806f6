/** The two phases of a commit, and the sending of its results to Kafka. */
package dev.lethe.store.commit;
