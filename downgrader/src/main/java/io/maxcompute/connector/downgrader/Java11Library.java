package io.maxcompute.connector.downgrader;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Links classes against Java 11's library, as the JDK describes it for {@code --release 11}. */
final class Java11Library implements Closeable {
  /** In ct.sym, a folder's name lists the releases that it serves, and B stands for 11. */
  private static final Pattern ENTRY = Pattern.compile("[0-9A-Z]*B[0-9A-Z]*/[^/]+/(.+)\\.sig");

  private final ZipFile signatures;
  private final Map<String, ZipEntry> entries = new HashMap<>();
  private final Map<String, ClassNode> loaded = new HashMap<>();
  private final ClassLoader classPath;

  Java11Library(ClassLoader classPath) throws IOException {
    this.classPath = classPath;
    signatures = new ZipFile(Path.of(System.getProperty("java.home"), "lib", "ct.sym").toFile());
    signatures.stream()
        .forEach(
            entry -> {
              Matcher name = ENTRY.matcher(entry.getName());
              if (name.matches()) {
                entries.put(name.group(1), entry);
              }
            });
  }

  /** The classes, methods and fields that the class needs and would not find. */
  Set<String> missingFor(ClassNode type) {
    Set<String> missing = new TreeSet<>();
    type.accept(
        new ClassRemapper(
            new ClassNode(),
            new Remapper(Opcodes.ASM9) {
              @Override
              public String map(String name) {
                if (isPlatform(name) && !entries.containsKey(name)) {
                  missing.add(name);
                }
                return name;
              }
            }));
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode instruction : method.instructions) {
        members(instruction)
            .filter(member -> !member.owner.startsWith("[") && !has(member.owner, member))
            .forEach(member -> missing.add(member.owner + "." + member.name + member.descriptor));
      }
    }
    return missing;
  }

  private record Member(String owner, String name, String descriptor) {}

  private static Stream<Member> members(AbstractInsnNode instruction) {
    if (instruction instanceof MethodInsnNode call) {
      return Stream.of(new Member(call.owner, call.name, call.desc));
    } else if (instruction instanceof FieldInsnNode field) {
      return Stream.of(new Member(field.owner, field.name, field.desc));
    } else if (instruction instanceof InvokeDynamicInsnNode lambda) {
      return Stream.of(lambda.bsmArgs)
          .filter(Handle.class::isInstance)
          .map(Handle.class::cast)
          .map(handle -> new Member(handle.getOwner(), handle.getName(), handle.getDesc()));
    }
    return Stream.empty();
  }

  private boolean has(String owner, Member member) {
    ClassNode type = loaded.computeIfAbsent(owner, this::load);
    if (type == null) {
      return false;
    }
    // The methods of VarHandle and MethodHandle take any descriptor.
    boolean anyDescriptor = owner.matches("java/lang/invoke/(Var|Method)Handle");
    return type.methods.stream()
            .anyMatch(
                each ->
                    each.name.equals(member.name)
                        && (anyDescriptor || each.desc.equals(member.descriptor)))
        || type.fields.stream().anyMatch(each -> each.name.equals(member.name))
        || Stream.concat(Stream.ofNullable(type.superName), type.interfaces.stream())
            .anyMatch(parent -> has(parent, member));
  }

  private @Nullable ClassNode load(String name) {
    try (InputStream bytes = open(name)) {
      if (bytes == null) {
        return null;
      }
      ClassNode type = new ClassNode();
      new ClassReader(bytes).accept(type, ClassReader.SKIP_CODE);
      return type;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private @Nullable InputStream open(String name) throws IOException {
    ZipEntry entry = entries.get(name);
    if (entry != null) {
      return signatures.getInputStream(entry);
    }
    URL file = isPlatform(name) ? null : classPath.getResource(name + ".class");
    if (file == null) {
      return null;
    }
    // The JVM's cached jar is shared with the modules that build beside this one, which close it.
    URLConnection connection = file.openConnection();
    connection.setUseCaches(false);
    return connection.getInputStream();
  }

  private static boolean isPlatform(String name) {
    return ClassLoader.getPlatformClassLoader().getResource(name + ".class") != null;
  }

  @Override
  public void close() throws IOException {
    signatures.close();
  }
}
