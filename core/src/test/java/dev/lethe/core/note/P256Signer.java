package dev.lethe.core.note;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;

/** A P-256 key of the JDK's, in the place of one in a key service. */
public record P256Signer(String name, KeyPair pair) implements Signer {
  public static P256Signer generate(String name) throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    return new P256Signer(name, generator.generateKeyPair());
  }

  @Override
  public VerifierKey verifierKey() {
    return VerifierKey.of(name, pair.getPublic());
  }

  @Override
  public byte[] sign(byte[] text) {
    try {
      Signature signature = Signature.getInstance("SHA256withECDSA");
      signature.initSign(pair.getPrivate());
      signature.update(text);
      return signature.sign();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
