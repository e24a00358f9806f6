/** Real PostgreSQL and Kafka servers on loopback, each keeping all its state in one folder. */
package dev.lethe.embedded;
