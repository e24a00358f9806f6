package dev.lethe.core.note;

/** A private key that signs notes, wherever it is kept. */
public interface Signer {
  VerifierKey verifierKey();

  /** Returns the bare signature: 64 bytes for Ed25519, DER over SHA-256 for ECDSA P-256. */
  byte[] sign(byte[] text);
}
