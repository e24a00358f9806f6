/** From anchored to final: rotation, the destruction of old roots, and clear input. */
package dev.lethe.store.finality;
