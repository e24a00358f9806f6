package dev.lethe.client;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.core.command.Subject;
import java.util.Base64;

/**
 * Encrypts data for any other place under its subject's key, so that their erasure destroys it
 * there too, backups included. The key stays with Lethe: each call goes to its HTTP API.
 *
 * <pre>{@code
 * ContainedCopies copies = new ContainedCopies(new LetheApi(server, token));
 * bucket.put(name, copies.seal(alice, "transcripts", transcript));
 * byte[] again = copies.open(alice, bucket.get(name));
 * }</pre>
 *
 * <p>Thread-safe.
 */
public final class ContainedCopies {
  private final LetheApi lethe;

  /** The token needs the role {@code write} to seal, and {@code read} to open. */
  public ContainedCopies(LetheApi lethe) {
    this.lethe = lethe;
  }

  /**
   * Seals up to 512 KiB. The first call for a subject and a place waits until the place is logged.
   *
   * @param store the place's name, which the subject's certificate will list as shredded
   */
  public byte[] seal(Subject subject, String store, byte[] data) {
    return call("seal", LetheApi.about(subject).put("store", store).put("data", data), "sealed");
  }

  /** Reverses {@link #seal}, unless the subject is restricted or was erased since. */
  public byte[] open(Subject subject, byte[] sealed) {
    return call("open", LetheApi.about(subject).put("sealed", sealed), "data");
  }

  private byte[] call(String route, ObjectNode body, String field) {
    return Base64.getDecoder()
        .decode(lethe.post("contained/" + route, body).required(field).asText());
  }
}
