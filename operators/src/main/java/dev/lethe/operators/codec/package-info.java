/** What flows between operators and what rests in keyed state, and their bytes. */
package dev.lethe.operators.codec;
