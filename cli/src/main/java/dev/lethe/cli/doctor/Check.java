package dev.lethe.cli.doctor;

import java.util.ArrayList;
import java.util.List;

/** Collects the findings of one check. */
final class Check {
  private final String name;
  private final List<Finding> findings = new ArrayList<>();

  Check(String name) {
    this.name = name;
  }

  void warning(String found, String fix) {
    findings.add(new Finding(name, Finding.Status.WARNING, found, fix));
  }

  void problem(String found, String fix) {
    findings.add(new Finding(name, Finding.Status.PROBLEM, found, fix));
  }

  boolean passed() {
    return findings.stream().noneMatch(finding -> finding.status() == Finding.Status.PROBLEM);
  }

  List<Finding> findings() {
    return findings.isEmpty()
        ? List.of(new Finding(name, Finding.Status.OK, null, null))
        : findings;
  }
}
