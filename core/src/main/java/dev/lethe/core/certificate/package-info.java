/**
 * Erasure certificates and their offline verifier. To start quickly, this package uses only the JDK
 * and Jackson's streaming parser.
 */
package dev.lethe.core.certificate;
