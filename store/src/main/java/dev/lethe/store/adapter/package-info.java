/** Erasure in stores that Lethe does not own. docs/stores.md describes it. */
package dev.lethe.store.adapter;
