package dev.lethe.inference.hub;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.lethe.core.LetheException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The files of one model. */
public final class ModelFiles {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern HUB_NAME = Pattern.compile("(\\w[\\w.-]*/)?\\w[\\w.-]*");
  // A model's own JSON names further files, which must not lead out of its folder.
  private static final Pattern FILE_NAME = Pattern.compile("(\\w[\\w.-]*/){0,4}\\w[\\w.-]*");

  private final String name;
  private final Function<String, Optional<Path>> source;

  private ModelFiles(String name, Function<String, Optional<Path>> source) {
    this.name = name;
    this.source = source;
  }

  /** Opens a folder if there is one of that name, otherwise a model on the hub. */
  public static ModelFiles open(String nameOrFolder, Progress progress) {
    return open(nameOrFolder, progress, System.getenv());
  }

  static ModelFiles open(String nameOrFolder, Progress progress, Map<String, String> environment) {
    Path folder = Path.of(nameOrFolder).toAbsolutePath().normalize();
    if (!nameOrFolder.isEmpty() && Files.isDirectory(folder)) {
      return new ModelFiles(
          String.valueOf(folder.getFileName()),
          file -> Optional.of(folder.resolve(file)).filter(Files::isRegularFile));
    }
    if (!HUB_NAME.matcher(nameOrFolder).matches()) {
      throw new LetheException(
          "the model '" + nameOrFolder + "' is neither a folder nor a name such as owner/model");
    }
    String name =
        nameOrFolder.contains("/") ? nameOrFolder : "sentence-transformers/" + nameOrFolder;
    return new ModelFiles(name, new HubCache(name, environment, progress)::find);
  }

  /** Returns the model's name on the hub, or that of its folder. */
  public String name() {
    return name;
  }

  /** Returns the files in a folder of this model. */
  public ModelFiles under(String folder) {
    return folder.isEmpty() ? this : new ModelFiles(name, file -> find(folder + "/" + file));
  }

  public Optional<Path> find(String file) {
    if (!FILE_NAME.matcher(file).matches()) {
      throw unusable("it refers to a file outside its folder");
    }
    return source.apply(file);
  }

  public Path get(String file) {
    return find(file).orElseThrow(() -> unusable("it has no " + file));
  }

  public JsonNode json(String file) {
    try {
      return JSON.readTree(get(file).toFile());
    } catch (IOException e) {
      throw unusable("its " + file + " cannot be read as JSON");
    }
  }

  /** Returns a missing node if there is no such file. */
  public JsonNode optionalJson(String file) {
    return find(file).isPresent() ? json(file) : MissingNode.getInstance();
  }

  public LetheException unusable(String why) {
    return new LetheException("cannot use the model " + name + ": " + why);
  }
}
