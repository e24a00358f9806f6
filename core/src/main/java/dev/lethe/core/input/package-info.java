/** Where a command came from: its topic, partition and offset. */
package dev.lethe.core.input;
