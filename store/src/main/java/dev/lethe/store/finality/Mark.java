package dev.lethe.store.finality;

import dev.lethe.core.input.Place;
import dev.lethe.store.kafka.Cluster;
import dev.lethe.store.kafka.Layout;
import java.util.List;
import java.util.stream.Collectors;

/** An end offset that was noted, and the topic that it belonged to then. */
record Mark(String topicId, Place end) {
  /** Notes where the input ends now. */
  static List<Mark> note(Cluster kafka) {
    Layout layout = kafka.layout();
    return kafka.ends(layout.partitions()).entrySet().stream()
        .map(end -> new Mark(layout.topicId(end.getKey()), new Place(end.getKey(), end.getValue())))
        .toList();
  }

  /** Returns the marks whose topic has not been deleted since. */
  static List<Mark> standing(List<Mark> marks, Layout layout) {
    return marks.stream().filter(m -> m.topicId.equals(layout.topicId(m.end.partition()))).toList();
  }

  static String format(List<Mark> marks) {
    return marks.stream().map(m -> m.topicId + " " + m.end).collect(Collectors.joining("\n"));
  }

  static List<Mark> parse(String text) {
    return text.lines()
        .map(line -> line.split(" ", 2))
        .map(words -> new Mark(words[0], Place.parse(words[1])))
        .toList();
  }
}
