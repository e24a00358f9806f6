/** Reading both Kafka topics from the database's offsets, and decoding what they hold. */
package dev.lethe.operators.input;
