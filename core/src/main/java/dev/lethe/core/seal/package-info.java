/**
 * Sealed records: commands encrypted to a public ingest key, so that Kafka holds only ciphertext.
 * docs/sealing.md specifies the bytes.
 */
package dev.lethe.core.seal;
