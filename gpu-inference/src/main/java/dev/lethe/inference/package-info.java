/** Turns text into vectors, and vectors back into text. */
package dev.lethe.inference;
