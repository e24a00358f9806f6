/** Everything that Lethe keeps, and the steps that change it. No Flink. */
package dev.lethe.store;
