package dev.lethe.inference.search;

/** An edit, and the text that it gave. */
record Trial(Proposer.Proposal proposal, Hypothesis result) {
  Edit edit() {
    return proposal.edit();
  }
}
