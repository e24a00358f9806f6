package dev.lethe.console.proxy;

import dev.lethe.console.request.Problem;
import dev.lethe.core.Wire;
import java.util.stream.Stream;

/** Why a request does not go on. None quotes the request. */
enum Refusal {
  EMAIL_ADDRESS("the request carries an e-mail address"),
  CARD_NUMBER("the request carries a card number"),
  SOCIAL_SECURITY_NUMBER("the request carries a social-security number"),
  REGISTERED_VALUE("the request carries a value that is registered for its subject"),
  TUNNEL("a tunnel to a restricted host cannot be read; send the request itself to the proxy"),
  TOO_LARGE("the body is over " + (Payload.MAX_BYTES >> 20) + " MiB, as sent or unpacked"),
  UNDECODABLE("the body must be UTF-8 text, plain or packed with gzip or deflate"),
  TOO_DEEP("the request is escaped more than " + Screen.MAX_LAYERS + " times over");

  static final int STATUS = 451;

  private final String detail;

  Refusal(String detail) {
    this.detail = detail;
  }

  Problem problem() {
    return new Problem(STATUS, Wire.of(this), detail);
  }

  /** Says whether personal data was seen, as opposed to a request that could not be read. */
  static boolean foundData(Problem problem) {
    return Stream.of(EMAIL_ADDRESS, CARD_NUMBER, SOCIAL_SECURITY_NUMBER, REGISTERED_VALUE)
        .anyMatch(refusal -> refusal.problem().code().equals(problem.code()));
  }
}
