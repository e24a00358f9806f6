/** The forward proxy that keeps personal data from restricted hosts. */
package dev.lethe.console.proxy;
