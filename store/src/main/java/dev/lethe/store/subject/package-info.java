/**
 * What the database holds about people: their rows, ties and notes, and the state of their erasures
 * and probes.
 */
package dev.lethe.store.subject;
