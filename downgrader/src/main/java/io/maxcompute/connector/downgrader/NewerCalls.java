package io.maxcompute.connector.downgrader;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Replaces two methods that Java 11 lacks with the calls that their Javadoc defines them by. */
final class NewerCalls {
  private NewerCalls() {}

  static void replaceIn(MethodNode method) {
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (instruction instanceof MethodInsnNode call) {
        InsnList older = replacement(call);
        if (older.size() > 0) {
          method.instructions.insert(call, older);
          method.instructions.remove(call);
        }
      }
    }
  }

  private static InsnList replacement(MethodInsnNode call) {
    InsnList code = new InsnList();
    switch (call.owner + "." + call.name) {
      case "java/lang/String.formatted" ->
          code.add(
              callStatic(
                  "java/lang/String",
                  "format",
                  "(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/String;"));
      case "java/util/stream/Stream.toList" -> {
        code.add(
            new MethodInsnNode(
                Opcodes.INVOKEINTERFACE, call.owner, "toArray", "()[Ljava/lang/Object;"));
        code.add(callStatic("java/util/Arrays", "asList", "([Ljava/lang/Object;)Ljava/util/List;"));
        code.add(
            callStatic(
                "java/util/Collections", "unmodifiableList", "(Ljava/util/List;)Ljava/util/List;"));
      }
      default -> {}
    }
    return code;
  }

  private static MethodInsnNode callStatic(String owner, String name, String descriptor) {
    return new MethodInsnNode(Opcodes.INVOKESTATIC, owner, name, descriptor);
  }
}
