package io.maxcompute.connector.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Handle;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Type;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.AbstractInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.ClassNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.FieldInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.MethodInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.MethodNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.TypeInsnNode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The jar is built on a late release of its line, and Flink changes signatures even in patches. The
 * build fetches the first release; {@code -Dflink.oldest=2.1.0} adds another.
 */
class LinkageTest {
  private static final String FLINK = "org/apache/flink/";

  private final Map<String, Optional<ClassNode>> classes = new HashMap<>();
  private final Set<String> faults = new TreeSet<>();
  private URLClassLoader release;

  static List<Path> releases() throws IOException {
    return files("target/other-flink", 1).stream().skip(1).toList();
  }

  @ParameterizedTest
  @MethodSource("releases")
  void everyReferenceResolvesAndNoAbstractMethodIsLeft(Path jars) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path jar : files(jars.toString(), 1)) {
      urls.add(jar.toUri().toURL());
    }
    List<Path> own =
        files("target/classes", 10).stream()
            .filter(file -> file.toString().endsWith(".class"))
            .toList();
    try (URLClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new), null)) {
      release = loader;
      for (Path file : own) {
        ClassNode type = read(Files.readAllBytes(file));
        type.methods.forEach(method -> method.instructions.forEach(step -> check(type, step)));
        checkComplete(type);
      }
    }
    assertThat(classes.keySet()).filteredOn(name -> name.startsWith(FLINK)).hasSizeGreaterThan(100);
    assertThat(faults).isEmpty();
  }

  private void check(ClassNode user, AbstractInsnNode step) {
    if (step instanceof MethodInsnNode call) {
      resolve(user, call.owner, call.name + call.desc);
    } else if (step instanceof FieldInsnNode field) {
      resolve(user, field.owner, field.name + field.desc);
    } else if (step instanceof TypeInsnNode cast && cast.desc.startsWith(FLINK)) {
      load(cast.desc);
    } else if (step instanceof InvokeDynamicInsnNode lambda
        && lambda.bsm.getOwner().endsWith("LambdaMetafactory")) {
      resolve(
          user, Type.getReturnType(lambda.desc).getInternalName(), lambda.name + lambda.bsmArgs[0]);
      Handle body = (Handle) lambda.bsmArgs[1];
      resolve(user, body.getOwner(), body.getName() + body.getDesc());
    }
  }

  private void resolve(ClassNode user, String owner, String member) {
    if (!owner.startsWith(FLINK) && !owner.startsWith("io/maxcompute/connector/flink/")) {
      return;
    }
    List<ClassNode> declaring =
        ancestry(owner).limit(member.startsWith("<init>") ? 1 : Long.MAX_VALUE).toList();
    for (ClassNode type : declaring) {
      Integer access = members(type).get(member);
      if (access != null
          && (!type.name.startsWith(FLINK)
              || (access & Opcodes.ACC_PUBLIC) != 0
              || ((access & Opcodes.ACC_PROTECTED) != 0
                  && ancestry(user.name).anyMatch(type::equals)))) {
        return;
      }
    }
    faults.add(user.name + " uses " + owner + "." + member);
  }

  private void checkComplete(ClassNode own) {
    List<MethodNode> methods = ancestry(own.name).flatMap(type -> type.methods.stream()).toList();
    if ((own.access & Opcodes.ACC_ABSTRACT) != 0) {
      return;
    }
    for (MethodNode wanted : methods) {
      if (methods.stream()
          .filter(method -> method.name.equals(wanted.name) && method.desc.equals(wanted.desc))
          .allMatch(method -> (method.access & Opcodes.ACC_ABSTRACT) != 0)) {
        faults.add(own.name + " lacks " + wanted.name + wanted.desc);
      }
    }
  }

  private Stream<ClassNode> ancestry(String name) {
    return load(name).stream()
        .flatMap(
            type ->
                Stream.concat(
                    Stream.of(type),
                    Stream.concat(Stream.of(type.superName), type.interfaces.stream())
                        .filter(Objects::nonNull)
                        .flatMap(this::ancestry)));
  }

  private Optional<ClassNode> load(String name) {
    ClassLoader source = name.startsWith(FLINK) ? release : getClass().getClassLoader();
    return classes.computeIfAbsent(
        name,
        key -> {
          try (InputStream bytes = source.getResourceAsStream(name + ".class")) {
            if (bytes == null) {
              faults.add("There is no " + name);
              return Optional.empty();
            }
            return Optional.of(read(bytes.readAllBytes()));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private static Map<String, Integer> members(ClassNode type) {
    Map<String, Integer> access = new HashMap<>();
    type.methods.forEach(method -> access.put(method.name + method.desc, method.access));
    type.fields.forEach(field -> access.put(field.name + field.desc, field.access));
    return access;
  }

  private static ClassNode read(byte[] bytes) {
    // Flink's copy of ASM refuses the class version of a later JDK, whose layout is the same.
    bytes[7] = (byte) Math.min(bytes[7], Opcodes.V17);
    ClassNode type = new ClassNode();
    new ClassReader(bytes).accept(type, ClassReader.SKIP_DEBUG);
    return type;
  }

  private static List<Path> files(String directory, int depth) throws IOException {
    try (Stream<Path> all = Files.walk(Path.of(directory), depth)) {
      return all.toList();
    }
  }
}
