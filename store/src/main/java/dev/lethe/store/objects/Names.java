package dev.lethe.store.objects;

import dev.lethe.core.LetheException;
import java.util.regex.Pattern;

/** Admits only names that mean the same in a bucket and in a folder, and stay inside either. */
final class Names {
  private static final String PART = "[\\w=-][\\w.=-]*";
  private static final Pattern NAME = Pattern.compile(PART + "(/" + PART + ")*");

  private Names() {}

  static String check(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new LetheException("\"" + name + "\" is not a valid object name");
    }
    return name;
  }

  static String checkPrefix(String prefix) {
    check(prefix + "x");
    return prefix;
  }
}
