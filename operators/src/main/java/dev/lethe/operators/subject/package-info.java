/** The keyed operator that decides each subject's requests and encrypts their writes. */
package dev.lethe.operators.subject;
