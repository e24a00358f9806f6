package dev.lethe.store.vault;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lethe.core.IntegrityException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A ciphertext and the id of the key that made it: version, id length, id, ciphertext.
 *
 * <p>Neither KMS nor PKCS#11 can create a key only if its name is free. So racing creators may each
 * make one, the root is all of them together, and a ciphertext says which one it needs.
 */
record WrappedKey(String keyId, byte[] ciphertext) {
  static WrappedKey decode(byte[] stored) {
    byte[] body = Roots.withoutVersion(stored);
    int idLength = Byte.toUnsignedInt(body[0]);
    if (body.length <= 1 + idLength) {
      throw new IntegrityException("the wrapped key is cut short");
    }
    return new WrappedKey(
        new String(body, 1, idLength, US_ASCII),
        Arrays.copyOfRange(body, 1 + idLength, body.length));
  }

  static IntegrityException notUnder(String root) {
    return new IntegrityException(
        "the wrapped key was changed or not made under the root '" + root + "'");
  }

  byte[] encode() {
    byte[] id = keyId.getBytes(US_ASCII);
    return Roots.withVersion(
        ByteBuffer.allocate(1 + id.length + ciphertext.length)
            .put((byte) id.length)
            .put(id)
            .put(ciphertext)
            .array());
  }
}
