/** Erasure from one table of any SQL database, pgvector's included. */
package dev.lethe.store.adapter.sql;
