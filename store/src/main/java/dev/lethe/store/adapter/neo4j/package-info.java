/** Erasure from a Neo4j graph, whether Cognee's or any other. */
package dev.lethe.store.adapter.neo4j;
