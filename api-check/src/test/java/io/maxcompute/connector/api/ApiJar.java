package io.maxcompute.connector.api;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import javassist.bytecode.AccessFlag;
import javassist.bytecode.AnnotationsAttribute;
import javassist.bytecode.AttributeInfo;
import javassist.bytecode.BadBytecode;
import javassist.bytecode.ClassFile;
import javassist.bytecode.ConstPool;
import javassist.bytecode.FieldInfo;
import javassist.bytecode.MethodInfo;
import javassist.bytecode.SignatureAttribute;

/**
 * Cuts a jar down to the signatures that users may rely on.
 *
 * <p>Those are the types marked {@code PublicApi}, their public nested types and their
 * superclasses, with each public member that is not marked {@code Internal} and names no other type
 * of ours. A type that plugs into Spark or Flink keeps only its constructors and static members,
 * because the engine calls the rest.
 */
final class ApiJar {
  private static final Pattern OWN_TYPE = Pattern.compile("L(io/maxcompute/[\\w/$]+)");
  private static final Set<String> KEPT_ATTRIBUTES =
      Set.of("Signature", "Exceptions", "ConstantValue");

  private final Map<String, ClassFile> classes;
  private final Set<String> api = new TreeSet<>();

  ApiJar(Map<String, ClassFile> classes) {
    this.classes = classes;
    classes.values().stream()
        .filter(type -> isMarked(type.getAttributes(), "PublicApi"))
        .forEach(this::include);
  }

  /** Our own classes in a jar, by name. */
  static Map<String, ClassFile> read(Path jar) throws IOException {
    Map<String, ClassFile> classes = new TreeMap<>();
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (entry.getName().matches("io/maxcompute/(?!.*/shaded/).*\\.class")) {
          try (DataInputStream in = new DataInputStream(zip.getInputStream(entry))) {
            ClassFile type = new ClassFile(in);
            classes.put(type.getName(), type);
          }
        }
      }
    }
    return classes;
  }

  static Path write(Collection<ClassFile> classes, Path jar) throws IOException {
    Files.createDirectories(jar.getParent());
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
      for (ClassFile type : classes) {
        ZipEntry entry = new ZipEntry(type.getName().replace('.', '/') + ".class");
        // With a fixed time, the same API gives the same bytes.
        entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
        zip.putNextEntry(entry);
        type.write(new DataOutputStream(zip));
      }
    }
    return jar;
  }

  /** The API's types, without code. */
  List<ClassFile> signatures() throws BadBytecode {
    List<ClassFile> signatures = new ArrayList<>();
    for (String name : api) {
      signatures.add(signaturesOf(classes.get(name)));
    }
    return signatures;
  }

  private void include(ClassFile type) {
    if (!api.add(type.getName())) {
      return;
    }
    classes.values().stream()
        .filter(
            nested ->
                nested.getName().startsWith(type.getName() + "$")
                    && AccessFlag.isPublic(nested.getAccessFlags()))
        .forEach(this::include);
    if (!plugsIntoEngine(type) && classes.containsKey(type.getSuperclass())) {
      include(classes.get(type.getSuperclass()));
    }
  }

  private boolean plugsIntoEngine(ClassFile type) {
    return Stream.concat(Stream.of(type.getSuperclass()), Stream.of(type.getInterfaces()))
        .anyMatch(
            name ->
                name.startsWith("org.apache.")
                    || (classes.containsKey(name) && plugsIntoEngine(classes.get(name))));
  }

  private ClassFile signaturesOf(ClassFile type) throws BadBytecode {
    boolean plugin = plugsIntoEngine(type);
    ClassFile copy =
        new ClassFile(type.isInterface(), type.getName(), plugin ? null : type.getSuperclass());
    ConstPool pool = copy.getConstPool();
    copy.setAccessFlags(type.getAccessFlags());
    copy.setMajorVersion(type.getMajorVersion());
    if (!plugin) {
      copy.setInterfaces(type.getInterfaces());
    }
    if (type.getAttribute(SignatureAttribute.tag) instanceof SignatureAttribute generic) {
      SignatureAttribute.ClassSignature whole =
          SignatureAttribute.toClassSignature(generic.getSignature());
      SignatureAttribute.ClassSignature kept =
          plugin ? new SignatureAttribute.ClassSignature(whole.getParameters()) : whole;
      copy.addAttribute(new SignatureAttribute(pool, kept.encode()));
    }
    for (FieldInfo field : type.getFields()) {
      if (isApi(field.getAccessFlags(), field.getDescriptor(), field.getAttributes())) {
        FieldInfo kept = new FieldInfo(pool, field.getName(), field.getDescriptor());
        kept.setAccessFlags(field.getAccessFlags());
        copyTo(pool, field.getAttributes()).forEach(kept::addAttribute);
        copy.addField2(kept);
      }
    }
    for (MethodInfo method : type.getMethods()) {
      boolean forUsers =
          !plugin || method.isConstructor() || (method.getAccessFlags() & AccessFlag.STATIC) != 0;
      if (forUsers
          && isApi(method.getAccessFlags(), method.getDescriptor(), method.getAttributes())) {
        MethodInfo kept = new MethodInfo(pool, method.getName(), method.getDescriptor());
        kept.setAccessFlags(method.getAccessFlags());
        copyTo(pool, method.getAttributes()).forEach(kept::addAttribute);
        copy.addMethod2(kept);
      }
    }
    return copy;
  }

  private boolean isApi(int flags, String descriptor, List<AttributeInfo> attributes) {
    Stream<String> generic =
        attributes.stream()
            .filter(SignatureAttribute.class::isInstance)
            .map(attribute -> ((SignatureAttribute) attribute).getSignature());
    return AccessFlag.isPublic(flags)
        && (flags & AccessFlag.SYNTHETIC) == 0
        && !isMarked(attributes, "Internal")
        && Stream.concat(Stream.of(descriptor), generic)
            .flatMap(text -> OWN_TYPE.matcher(text).results())
            .allMatch(named -> api.contains(named.group(1).replace('/', '.')));
  }

  private static Stream<AttributeInfo> copyTo(ConstPool pool, List<AttributeInfo> attributes) {
    return attributes.stream()
        .filter(attribute -> KEPT_ATTRIBUTES.contains(attribute.getName()))
        .map(attribute -> attribute.copy(pool, null));
  }

  /**
   * The connector and the emulator share no code, so each has marks of its own with these names.
   */
  private static boolean isMarked(List<AttributeInfo> attributes, String mark) {
    return attributes.stream()
        .filter(AnnotationsAttribute.class::isInstance)
        .flatMap(attribute -> Stream.of(((AnnotationsAttribute) attribute).getAnnotations()))
        .anyMatch(annotation -> annotation.getTypeName().matches("io\\.maxcompute\\..*\\." + mark));
  }
}
