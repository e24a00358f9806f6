/** Erasure from TensorZero's tables in ClickHouse. */
package dev.lethe.store.adapter.clickhouse;
