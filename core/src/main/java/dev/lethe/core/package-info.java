/** Lethe's formats and rules, free of Flink, SQL and AWS. */
package dev.lethe.core;
