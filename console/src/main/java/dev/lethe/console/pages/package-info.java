/** Puts the offline verifier together from the files under {@code web/}. */
package dev.lethe.console.pages;
