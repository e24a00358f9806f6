package dev.lethe.chaos;

import dev.lethe.chaos.check.Promise;
import dev.lethe.chaos.check.Violations;
import dev.lethe.chaos.fault.Fault;
import dev.lethe.chaos.fault.Scene;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.store.Head;
import dev.lethe.store.attempt.Attempts;
import dev.lethe.store.commit.Publisher;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassWriter;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.AbstractInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.ClassNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.InsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.LdcInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.MethodInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.MethodNode;

/** A guard taken out of a copy of the job's jar, to show that the checker notices. */
enum Mutation {
  /** The fence, and the comparison of offsets that backs it up. */
  FENCE(Fault.TWO_JOBS, Promise.NOTHING_LOST, "doubled"),
  /** The refusal of writes about erased people. */
  TOMBSTONE(Fault.NO_STATE, Promise.STAYS_ERASED, "revived"),
  /** The committer's test for a batch that is published, and the tests that back it up. */
  IDEMPOTENCE(Fault.CUT_COMMITS, Promise.NOTHING_LOST, "doubled");

  private static final int ROUNDS = 3;

  private final Fault fault;
  private final Promise promise;
  private final String symptom;

  Mutation(Fault fault, Promise promise, String symptom) {
    this.fault = fault;
    this.promise = promise;
    this.symptom = symptom;
  }

  /** Writes the changed jar. It fails if a guard is no longer where it was. */
  Path apply(Path jobJar, Path copy) throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(Files.copy(jobJar, copy))) {
      switch (this) {
        case FENCE -> {
          dropThrow(jar, Head.class, "is fenced off");
          dropThrow(jar, Publisher.class, "is applied already");
        }
        case TOMBSTONE ->
            replaceBody(
                jar,
                Lifecycle.class,
                "refusal(",
                new MethodInsnNode(
                    Opcodes.INVOKESTATIC, "java/util/Optional", "empty", "()Ljava/util/Optional;"),
                new InsnNode(Opcodes.ARETURN));
        case IDEMPOTENCE -> {
          replaceBody(
              jar,
              Attempts.class,
              "published(Ldev/lethe/store/db/Tx;J)",
              new InsnNode(Opcodes.LCONST_0),
              new InsnNode(Opcodes.LRETURN));
          dropThrow(jar, Publisher.class, "has lost staged data");
          dropThrow(jar, Publisher.class, "has lost a commit");
          dropThrow(jar, Publisher.class, "is applied already");
        }
      }
    }
    return copy;
  }

  /** Injects the fault that the guard is there for. */
  void provoke(Scene scene) {
    try {
      for (int round = 0; round < ROUNDS; round++) {
        fault.inject(scene);
      }
    } catch (Exception | AssertionError e) {
      // A broken job need not recover. Only the checker's word counts.
      System.out.println("  " + fault + " ended with " + e);
    }
  }

  void judge(Violations violations, Report report) {
    List<String> found =
        violations.of(promise).stream().filter(v -> v.startsWith(symptom)).toList();
    if (found.isEmpty()) {
      report.fail("without " + this + ", the checker found nothing " + symptom);
    } else {
      report.pass(
          "without "
              + this
              + ", the checker fails '"
              + promise.words()
              + "'"
              + Report.excerpt(found));
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Discards the exception whose message has these words, where it would be thrown. */
  private static void dropThrow(FileSystem jar, Class<?> type, String words) throws IOException {
    patch(
        jar,
        type,
        words,
        method -> {
          boolean seen = false;
          for (AbstractInsnNode step : method.instructions) {
            seen |= constants(step).contains(words);
            if (seen && step.getOpcode() == Opcodes.ATHROW) {
              method.instructions.set(step, new InsnNode(Opcodes.POP));
              return true;
            }
          }
          return false;
        });
  }

  private static String constants(AbstractInsnNode step) {
    if (step instanceof InvokeDynamicInsnNode concatenation) {
      return Arrays.toString(concatenation.bsmArgs);
    }
    return step instanceof LdcInsnNode constant ? constant.cst.toString() : "";
  }

  private static void replaceBody(
      FileSystem jar, Class<?> type, String name, AbstractInsnNode... body) throws IOException {
    patch(
        jar,
        type,
        name,
        method -> {
          if (!(method.name + method.desc).startsWith(name)) {
            return false;
          }
          method.instructions.clear();
          method.localVariables = null;
          Stream.of(body).forEach(method.instructions::add);
          return true;
        });
  }

  private static void patch(FileSystem jar, Class<?> type, String what, Predicate<MethodNode> edit)
      throws IOException {
    Path file = jar.getPath(type.getName().replace('.', '/') + ".class");
    ClassNode code = new ClassNode();
    new ClassReader(Files.readAllBytes(file)).accept(code, 0);
    if (code.methods.stream().noneMatch(edit)) {
      throw new IllegalStateException(type.getName() + " no longer has '" + what + "'");
    }
    ClassWriter writer = new ClassWriter(0);
    code.accept(writer);
    Files.write(file, writer.toByteArray());
  }
}
