/** The bytes of what flows between operators and of what rests in keyed state. */
package dev.lethe.operators.codec;
