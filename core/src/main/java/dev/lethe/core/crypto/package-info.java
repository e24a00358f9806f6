/** Thin, hard-to-misuse handles on the JDK's AES-GCM, HMAC and SHA-256. */
package dev.lethe.core.crypto;
