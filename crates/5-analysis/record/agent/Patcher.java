package jarpress.agent;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * Starts each hooked method with {@code Hooks.enter(hook, a, b, c)}, where a to c are its first references, the
 * receiver included. The call leaves the stack and the locals as they were, so the frames only move.
 */
final class Patcher {
    /** A multiple of four, which preserves the padding of switches. */
    private static final int PROLOGUE_LENGTH = 12;
    private static final int REFERENCES = 3;
    private static final int ALOAD = 0x19, ACONST_NULL = 0x01, BIPUSH = 0x10, INVOKESTATIC = 0xb8;

    static byte[] patch(ClassBytes in) throws IOException {
        var bytes = new ByteArrayOutputStream();
        var out = new DataOutputStream(bytes);
        int first = in.pool.length, enter = first + 5;
        out.write(in.bytes, 0, 8);
        out.writeShort(enter + 1);
        out.write(in.bytes, 10, in.poolEnd - 10);
        String descriptor = "(I" + "Ljava/lang/Object;".repeat(REFERENCES) + ")V";
        for (String text : List.of("jarpress/agent/Hooks", "enter", descriptor)) {
            out.write(ClassBytes.UTF8);
            out.writeUTF(text);
        }
        writeConstant(out, ClassBytes.CLASS, first);
        writeConstant(out, ClassBytes.NAME_AND_TYPE, first + 1, first + 2);
        writeConstant(out, ClassBytes.METHOD, first + 3, first + 4);

        int copied = in.poolEnd;
        for (ClassBytes.Method method : in.methods) {
            Hook hook = Hook.of(in.name, method.name());
            if (hook == null || method.code() == 0) continue;
            out.write(in.bytes, copied, method.code() + 2 - copied);
            writeSized(out, code(in, method.code() + 6, prologue(hook, method, enter)));
            copied = method.code() + 6 + in.u4(method.code() + 2);
        }
        out.write(in.bytes, copied, in.bytes.length - copied);
        return bytes.toByteArray();
    }

    private static byte[] prologue(Hook hook, ClassBytes.Method method, int enter) {
        // What is not written stays zero, which is nop.
        ByteBuffer code = ByteBuffer.allocate(PROLOGUE_LENGTH).put((byte) BIPUSH).put((byte) hook.ordinal());
        List<String> types = Syntax.types(method.descriptor());
        types.remove(types.size() - 1);
        if (!Modifier.isStatic(method.flags())) types.add(0, "L;");
        int slot = 0, pushed = 0;
        for (String type : types) {
            if (type.length() > 1 && pushed++ < REFERENCES) code.put((byte) ALOAD).put((byte) slot);
            slot += type.equals("J") || type.equals("D") ? 2 : 1;
        }
        while (pushed++ < REFERENCES) code.put((byte) ACONST_NULL);
        return code.put((byte) INVOKESTATIC).putChar((char) enter).array();
    }

    /** The content of a Code attribute. Of its own attributes, only the frames and the lines stay. */
    private static byte[] code(ClassBytes in, int at, byte[] prologue) throws IOException {
        var bytes = new ByteArrayOutputStream();
        var out = new DataOutputStream(bytes);
        int length = in.u4(at + 4);
        out.writeShort(Math.max(in.u2(at), 1 + REFERENCES));
        out.writeShort(in.u2(at + 2));
        out.writeInt(PROLOGUE_LENGTH + length);
        out.write(prologue);
        out.write(in.bytes, at + 8, length);
        at += 8 + length;
        int handlers = in.u2(at);
        out.writeShort(handlers);
        for (at += 2; handlers-- > 0; at += 8) {
            for (int field = 0; field < 6; field += 2) out.writeShort(in.u2(at + field) + PROLOGUE_LENGTH);
            out.writeShort(in.u2(at + 6));
        }
        var attributes = new ByteArrayOutputStream();
        var attributesOut = new DataOutputStream(attributes);
        int count = in.u2(at), kept = 0;
        for (at += 2; count-- > 0; at += 6 + in.u4(at + 2)) {
            ByteBuffer content = ByteBuffer.wrap(Arrays.copyOfRange(in.bytes, at + 6, at + 6 + in.u4(at + 2)));
            byte[] moved = switch (in.text(in.u2(at))) {
                case "StackMapTable" -> moveFrames(content);
                case "LineNumberTable" -> moveLines(content);
                default -> null;
            };
            if (moved == null) continue;
            attributesOut.writeShort(in.u2(at));
            writeSized(attributesOut, moved);
            kept++;
        }
        out.writeShort(kept);
        attributes.writeTo(out);
        return bytes.toByteArray();
    }

    private static byte[] moveLines(ByteBuffer table) {
        for (int at = 2; at < table.limit(); at += 4) table.putChar(at, (char) (table.getChar(at) + PROLOGUE_LENGTH));
        return table.array();
    }

    /** Writes each frame in its long form (JVMS 4.7.4), where the distance of the first has room to grow. */
    private static byte[] moveFrames(ByteBuffer in) {
        final int oneItem = 247, same = 251, full = 255;
        int count = in.getChar();
        ByteBuffer out = ByteBuffer.allocate(in.limit() + 2 * count).putChar((char) count);
        for (int frame = 0; frame < count; frame++) {
            int tag = in.get() & 0xff;
            int kind = tag < 64 ? same : tag < 128 ? oneItem : tag;
            int distance = tag < 128 ? tag % 64 : in.getChar();
            out.put((byte) kind).putChar((char) (distance + (frame == 0 ? PROLOGUE_LENGTH : 0)));
            if (kind != full) {
                moveTypes(in, out, kind == oneItem ? 1 : kind - same);
                continue;
            }
            for (int list = 0; list < 2; list++) {
                char length = in.getChar();
                moveTypes(in, out.putChar(length), length);
            }
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    private static void moveTypes(ByteBuffer in, ByteBuffer out, int count) {
        final int object = 7, uninitialized = 8;
        while (count-- > 0) {
            byte tag = in.get();
            out.put(tag);
            if (tag == object) out.putChar(in.getChar());
            if (tag == uninitialized) out.putChar((char) (in.getChar() + PROLOGUE_LENGTH));
        }
    }

    private static void writeConstant(DataOutputStream out, int tag, int... indices) throws IOException {
        out.write(tag);
        for (int index : indices) out.writeShort(index);
    }

    private static void writeSized(DataOutputStream out, byte[] content) throws IOException {
        out.writeInt(content.length);
        out.write(content);
    }
}
