package dev.lethe.chaos.check;

/** What Lethe promises, whatever happens. */
public enum Promise {
  UNRECOVERABLE("final means unrecoverable"),
  NOTHING_CLEAR("nothing personal at rest in clear"),
  ONE_TRANSACTION("shred and retain are one transaction"),
  STAYS_ERASED("erased stays erased"),
  ONE_HISTORY("one history"),
  NOTHING_LOST("nothing lost, nothing doubled"),
  HONEST_CERTIFICATES("a certificate claims only what was checked");

  private final String words;

  Promise(String words) {
    this.words = words;
  }

  public String words() {
    return words;
  }
}
