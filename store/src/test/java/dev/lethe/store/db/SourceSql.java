package dev.lethe.store.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.EnhancedForLoopTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * The SQL in Java source files. It works out what each call of {@link Tx} or JDBC can be passed, so
 * that a statement counts even if no test runs it.
 */
final class SourceSql {
  /** Stands for what is known only at run time, such as a user's name. */
  static final String UNKNOWN = "unknown_name";

  /** How many methods deep a statement is followed. Overloads that call each other never end. */
  private static final int MAX_CALLS = 3;

  private static final Pattern RUNS_SQL =
      Pattern.compile(
          "(update|list)(All|Each)?|upsertAll|forEach|forAll|first|number|execute\\w*|prepareStatement");
  private static final Pattern LOOKS_LIKE_SQL =
      Pattern.compile(
          "\\b(SELECT|INSERT|UPSERT|UPDATE|DELETE|TRUNCATE|COPY|CREATE|ALTER|DROP|GRANT|REVOKE|SET|SHOW|LOCK|WITH|WHERE|ON CONFLICT|ORDER BY)\\s");

  /** A statement or a literal, and the class that it is in. */
  record Text(String file, String sql) {}

  private final Map<String, List<TreePath>> nodes = new TreeMap<>();

  SourceSql(List<Path> files) throws IOException {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    try (StandardJavaFileManager manager = javac.getStandardFileManager(null, null, UTF_8)) {
      var sources = manager.getJavaFileObjectsFromPaths(files);
      for (CompilationUnitTree unit :
          ((JavacTask) javac.getTask(null, manager, null, null, null, sources)).parse()) {
        List<TreePath> all = nodes.computeIfAbsent(fileOf(unit), name -> new ArrayList<>());
        new TreePathScanner<Void, Void>() {
          @Override
          public Void scan(Tree tree, Void unused) {
            if (tree != null) {
              all.add(new TreePath(getCurrentPath(), tree));
            }
            return super.scan(tree, null);
          }
        }.scan(new TreePath(unit), null);
      }
    }
  }

  List<Text> statements() {
    Set<Text> found = new LinkedHashSet<>();
    nodes.forEach(
        (file, paths) -> {
          for (TreePath path : paths) {
            if (path.getLeaf() instanceof MethodInvocationTree call
                && RUNS_SQL.matcher(nameOf(call)).matches()) {
              call.getArguments().stream()
                  .limit(nameOf(call).equals("upsertAll") ? 2 : 1)
                  .flatMap(argument -> values(path, argument, 0).stream())
                  .filter(
                      sql -> LOOKS_LIKE_SQL.matcher(sql.replaceFirst("^[\\s(]+", "")).lookingAt())
                  .forEach(sql -> found.add(new Text(file, sql)));
            }
          }
        });
    return List.copyOf(found);
  }

  /** Returns the literals that look like SQL and are part of none of these statements. */
  List<Text> unaccountedFor(Collection<String> statements) {
    List<Text> missed = new ArrayList<>();
    nodes.forEach(
        (file, paths) -> {
          for (TreePath path : paths) {
            if (path.getLeaf() instanceof LiteralTree literal
                && literal.getValue() instanceof String text
                && LOOKS_LIKE_SQL.matcher(text).find()) {
              List<String> pieces = List.of(text.split("%(\\d\\$)?[sd]", -1));
              if (statements.stream().noneMatch(sql -> pieces.stream().allMatch(sql::contains))) {
                missed.add(new Text(file, text));
              }
            }
          }
        });
    return missed;
  }

  private List<String> values(TreePath at, Tree tree, int calls) {
    if (calls > MAX_CALLS) {
      return List.of(UNKNOWN);
    }
    Function<Tree, List<String>> inner = part -> values(at, part, calls);
    if (tree instanceof LiteralTree literal) {
      return List.of(String.valueOf(literal.getValue()));
    } else if (tree instanceof ParenthesizedTree group) {
      return inner.apply(group.getExpression());
    } else if (tree instanceof ConditionalExpressionTree choice) {
      return Stream.of(choice.getTrueExpression(), choice.getFalseExpression())
          .flatMap(branch -> inner.apply(branch).stream())
          .toList();
    } else if (tree instanceof BinaryTree sum && sum.getKind() == Tree.Kind.PLUS) {
      return combinations(List.of(sum.getLeftOperand(), sum.getRightOperand()), inner)
          .map(parts -> String.join("", parts))
          .toList();
    } else if (tree instanceof MethodInvocationTree call
        && call.getMethodSelect() instanceof MemberSelectTree method
        && nameOf(call).equals("formatted")) {
      List<Tree> parts = new ArrayList<>(List.of(method.getExpression()));
      parts.addAll(call.getArguments());
      return combinations(parts, inner)
          .map(all -> all.get(0).replace("%d", "%s").formatted(all.stream().skip(1).toArray()))
          .toList();
    } else if (tree instanceof MemberSelectTree field) {
      return nodes.getOrDefault(field.getExpression().toString(), List.of()).stream()
          .filter(path -> path.getLeaf() instanceof ClassTree)
          .findFirst()
          .map(type -> variable(type, field.getIdentifier().toString(), calls))
          .orElse(List.of(UNKNOWN));
    }
    return tree instanceof IdentifierTree name
        ? variable(at, name.toString(), calls)
        : List.of(UNKNOWN);
  }

  /**
   * Follows a name to its initialiser, to the list that it loops over, or to a method's callers.
   */
  private List<String> variable(TreePath at, String name, int calls) {
    for (TreePath scope = at; scope != null; scope = scope.getParentPath()) {
      Tree tree = scope.getLeaf();
      TreePath here = scope;
      List<? extends Tree> members =
          tree instanceof BlockTree block
              ? block.getStatements()
              : tree instanceof ClassTree type ? type.getMembers() : List.of();
      for (Tree member : members) {
        if (member instanceof VariableTree declared && declared.getName().contentEquals(name)) {
          return values(here, declared.getInitializer(), calls);
        }
      }
      if (tree instanceof EnhancedForLoopTree loop
          && loop.getVariable().getName().contentEquals(name)
          && loop.getExpression() instanceof MethodInvocationTree list
          && nameOf(list).equals("of")) {
        return list.getArguments().stream().flatMap(e -> values(here, e, calls).stream()).toList();
      }
      if (tree instanceof MethodTree method) {
        List<String> names =
            method.getParameters().stream().map(p -> p.getName().toString()).toList();
        if (names.contains(name)) {
          return arguments(here, method, names.indexOf(name), calls);
        }
      }
    }
    return List.of(UNKNOWN);
  }

  private List<String> arguments(TreePath at, MethodTree method, int index, int calls) {
    List<String> passed = new ArrayList<>();
    for (TreePath path : nodes.get(fileOf(at.getCompilationUnit()))) {
      if (path.getLeaf() instanceof MethodInvocationTree call
          && method.getName().contentEquals(nameOf(call))
          && (call.getMethodSelect() instanceof IdentifierTree
              || Character.isUpperCase(call.getMethodSelect().toString().charAt(0)))
          && call.getArguments().size() > index) {
        passed.addAll(values(path, call.getArguments().get(index), calls + 1));
      }
    }
    return passed.isEmpty() ? List.of(UNKNOWN) : passed;
  }

  private static Stream<List<String>> combinations(
      List<? extends Tree> parts, Function<Tree, List<String>> values) {
    Stream<List<String>> all = Stream.of(List.of());
    for (Tree part : parts) {
      List<String> next = values.apply(part);
      all =
          all.flatMap(
              start ->
                  next.stream().map(v -> Stream.concat(start.stream(), Stream.of(v)).toList()));
    }
    return all;
  }

  private static String nameOf(MethodInvocationTree call) {
    return call.getMethodSelect() instanceof MemberSelectTree member
        ? member.getIdentifier().toString()
        : call.getMethodSelect().toString();
  }

  private static String fileOf(CompilationUnitTree unit) {
    return Path.of(unit.getSourceFile().getName()).getFileName().toString().replace(".java", "");
  }
}
