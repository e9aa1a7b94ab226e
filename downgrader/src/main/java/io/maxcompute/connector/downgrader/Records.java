package io.maxcompute.connector.downgrader;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.TypeReference;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.RecordComponentNode;

/** Turns a record into a final class with the same equals, hashCode and toString. */
final class Records {
  private static final Type OBJECTS = Type.getType(Objects.class);
  private static final Type BUILDER = Type.getType(StringBuilder.class);

  private final Type self;
  private final List<RecordComponentNode> components;
  private final GeneratorAdapter code;

  private Records(ClassNode record, MethodNode method) {
    self = Type.getObjectType(record.name);
    components = record.recordComponents == null ? List.of() : record.recordComponents;
    code = new GeneratorAdapter(method, method.access, method.name, method.desc);
  }

  static void toPlainClass(ClassNode type) {
    for (MethodNode method : type.methods) {
      if (isImplicit(method)) {
        method.instructions.clear();
        method.localVariables = null;
        Records writer = new Records(type, method);
        switch (method.name) {
          case "equals" -> writer.writeEquals();
          case "hashCode" -> writer.writeHashCode();
          case "toString" -> writer.writeToString(simpleName(type));
          default ->
              throw new IllegalStateException(
                  type.name + " has the implicit method " + method.name);
        }
      }
    }
    type.access &= ~Opcodes.ACC_RECORD;
    type.recordComponents = null;
  }

  /** Whether javac has left the method's body to the JVM. */
  private static boolean isImplicit(MethodNode method) {
    return Stream.of(method.instructions.toArray())
        .anyMatch(
            each ->
                each instanceof InvokeDynamicInsnNode call
                    && call.bsm.getOwner().equals("java/lang/runtime/ObjectMethods"));
  }

  private static String simpleName(ClassNode type) {
    return type.innerClasses.stream()
        .filter(nested -> nested.name.equals(type.name))
        .map(nested -> nested.innerName)
        .findAny()
        .orElse(type.name.substring(type.name.lastIndexOf('/') + 1));
  }

  private void writeEquals() {
    // NullAway knows that a record's equals takes null, and must be told of a class's.
    code.visitTypeAnnotation(
            TypeReference.newFormalParameterReference(0).getValue(),
            null,
            "Lorg/jspecify/annotations/Nullable;",
            true)
        .visitEnd();
    Label different = new Label();
    code.loadArg(0);
    code.instanceOf(self);
    code.ifZCmp(GeneratorAdapter.EQ, different);
    for (RecordComponentNode component : components) {
      code.loadThis();
      Type type = getField(component);
      code.loadArg(0);
      code.checkCast(self);
      getField(component);
      if (isPrimitive(type)) {
        // Unlike ==, compare takes NaN for NaN, and tells 0.0 from -0.0.
        code.invokeStatic(
            wrapper(type), new Method("compare", Type.INT_TYPE, new Type[] {type, type}));
        code.ifZCmp(GeneratorAdapter.NE, different);
      } else {
        code.invokeStatic(OBJECTS, Method.getMethod("boolean equals(Object, Object)"));
        code.ifZCmp(GeneratorAdapter.EQ, different);
      }
    }
    code.push(true);
    code.returnValue();
    code.mark(different);
    code.visitFrame(
        Opcodes.F_NEW,
        2,
        new Object[] {self.getInternalName(), "java/lang/Object"},
        0,
        new Object[0]);
    code.push(false);
    code.returnValue();
  }

  private void writeHashCode() {
    code.push(0);
    for (RecordComponentNode component : components) {
      code.push(31);
      code.math(GeneratorAdapter.MUL, Type.INT_TYPE);
      code.loadThis();
      Type type = getField(component);
      if (isPrimitive(type)) {
        code.invokeStatic(wrapper(type), new Method("hashCode", Type.INT_TYPE, new Type[] {type}));
      } else {
        code.invokeStatic(OBJECTS, Method.getMethod("int hashCode(Object)"));
      }
      code.math(GeneratorAdapter.ADD, Type.INT_TYPE);
    }
    code.returnValue();
  }

  private void writeToString(String name) {
    Method append = Method.getMethod("StringBuilder append(Object)");
    code.newInstance(BUILDER);
    code.dup();
    code.push(name + "[");
    code.invokeConstructor(BUILDER, Method.getMethod("void <init>(String)"));
    String separator = "";
    for (RecordComponentNode component : components) {
      code.push(separator + component.name + "=");
      code.invokeVirtual(BUILDER, append);
      code.loadThis();
      code.valueOf(getField(component));
      code.invokeVirtual(BUILDER, append);
      separator = ", ";
    }
    code.push("]");
    code.invokeVirtual(BUILDER, append);
    code.invokeVirtual(BUILDER, Method.getMethod("String toString()"));
    code.returnValue();
  }

  private Type getField(RecordComponentNode component) {
    Type type = Type.getType(component.descriptor);
    code.getField(self, component.name, type);
    return type;
  }

  private static boolean isPrimitive(Type type) {
    return type.getSort() < Type.ARRAY;
  }

  private static Type wrapper(Type primitive) {
    return Type.getType(
        switch (primitive.getSort()) {
          case Type.BOOLEAN -> Boolean.class;
          case Type.CHAR -> Character.class;
          case Type.BYTE -> Byte.class;
          case Type.SHORT -> Short.class;
          case Type.INT -> Integer.class;
          case Type.FLOAT -> Float.class;
          case Type.LONG -> Long.class;
          default -> Double.class;
        });
  }
}
