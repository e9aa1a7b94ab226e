package io.maxcompute.connector.downgrader;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.SimpleRemapper;
import org.objectweb.asm.tree.ClassNode;

/** Rewrites a folder of classes in place, and fails if Java 11 lacks anything that they use. */
public final class Downgrader {
  private Downgrader() {}

  /** Takes the folder. The thread's context class loader must see it and its libraries. */
  public static void main(String[] arguments) throws IOException {
    downgrade(Path.of(arguments[0]), Thread.currentThread().getContextClassLoader());
  }

  static void downgrade(Path folder, ClassLoader classPath) throws IOException {
    List<Path> files;
    try (Stream<Path> walk = Files.walk(folder)) {
      files = walk.filter(file -> file.toString().endsWith(".class")).sorted().toList();
    }
    List<ClassNode> classes = new ArrayList<>();
    for (Path file : files) {
      classes.add(rewrite(file));
    }
    Set<String> missing = new LinkedHashSet<>();
    try (Java11Library library = new Java11Library(classPath)) {
      for (ClassNode type : classes) {
        library.missingFor(type).forEach(name -> missing.add(type.name + " uses " + name));
      }
    }
    if (!missing.isEmpty()) {
      throw new IllegalStateException(
          "Java 11 lacks what follows. Use an older API.\n" + String.join("\n", missing));
    }
  }

  private static ClassNode rewrite(Path file) throws IOException {
    ClassNode type = new ClassNode();
    // Record is a superclass, and also what javac infers as the common type of two records.
    SimpleRemapper noRecord =
        new SimpleRemapper(Opcodes.ASM9, "java/lang/Record", "java/lang/Object");
    new ClassReader(Files.readAllBytes(file)).accept(new ClassRemapper(type, noRecord), 0);
    if (type.version > Opcodes.V11) {
      type.version = Opcodes.V11;
      type.permittedSubclasses = null;
      Records.toPlainClass(type);
      type.methods.forEach(NewerCalls::replaceIn);
      ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
      type.accept(writer);
      Files.write(file, writer.toByteArray());
    }
    return type;
  }
}
