/** Inversion by local search, with nothing but the embedder. */
package dev.lethe.inference.search;
