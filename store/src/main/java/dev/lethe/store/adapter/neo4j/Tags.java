package dev.lethe.store.adapter.neo4j;

import dev.lethe.store.adapter.AdapterException;
import dev.lethe.store.adapter.Settings;
import dev.lethe.store.adapter.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How a node's tag names a person, from a template such as {@code user:{subject}}. */
final class Tags {
  static final String SUBJECT = "{subject}";
  private static final String TENANT = "{tenant}";
  private static final Pattern TEMPLATE =
      Pattern.compile(
          "[^{}]*(\\{subject}|\\{tenant}[^{}]+\\{subject}|\\{subject}[^{}]+\\{tenant})[^{}]*");

  private final String template;
  private final Pattern form;

  Tags(String template) {
    this.template = template;
    // Where a tag can be split in several ways, the tenant gets the least.
    form =
        Pattern.compile(
            "(?s)"
                + Pattern.quote(template)
                    .replace(SUBJECT, "\\E(?<subject>.+)\\Q")
                    .replace(TENANT, "\\E(?<tenant>.*?)\\Q"));
  }

  static Tags of(Settings settings, String name) {
    String template = settings.required(name);
    if (!TEMPLATE.matcher(template).matches()) {
      throw settings.wrong(name, "must hold {subject} once, and may hold {tenant} apart from it");
    }
    return new Tags(template);
  }

  boolean hasTenant() {
    return template.contains(TENANT);
  }

  /** Returns a regular expression for the tags of all people, as opposed to those of topics. */
  String anyone() {
    return form.pattern();
  }

  /** Returns the person's tags in lower case. */
  List<String> lowerCase(Target target) {
    List<String> tags = new ArrayList<>();
    for (String id : target.ids()) {
      String tag =
          Pattern.compile("\\{(subject|tenant)}")
              .matcher(template)
              .replaceAll(
                  slot ->
                      Matcher.quoteReplacement(
                          slot.group().equals(SUBJECT) ? id : target.tenant()));
      if (!names(target, tag)) {
        throw new AdapterException("the tenant holds the separator of " + template);
      }
      tags.add(tag.toLowerCase(Locale.ROOT));
    }
    return tags;
  }

  boolean names(Target target, String tag) {
    Matcher parts = form.matcher(tag);
    return parts.matches()
        && target.hasId(parts.group("subject"))
        && (!hasTenant() || target.hasTenant(parts.group("tenant")));
  }
}
