/** The topology, and the options that say which services it runs on. */
package dev.lethe.jobs;
