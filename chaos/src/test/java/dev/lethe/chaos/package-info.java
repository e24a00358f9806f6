/** The fault suite: what chaos/run does with its options. */
package dev.lethe.chaos;
