package jarpress.agent;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** An index into a class file. Unlike reflection, reading one loads no class, so the program cannot notice. */
final class ClassBytes {
    static final int UTF8 = 1, LONG = 5, DOUBLE = 6, CLASS = 7, FIELD = 9, METHOD = 10, INTERFACE_METHOD = 11,
            NAME_AND_TYPE = 12;

    /** A method. {@code code} is the offset of its Code attribute, or 0. */
    record Method(int flags, String name, String descriptor, int code) {}

    final byte[] bytes;
    /** The offset of each constant's tag, or 0 for an unused index. */
    final int[] pool;
    final int poolEnd;
    final String name;
    /** The superclass, then the interfaces. */
    final List<String> supertypes = new ArrayList<>();
    final List<Method> methods = new ArrayList<>();
    final List<String> attributes = new ArrayList<>();

    ClassBytes(byte[] bytes) throws IOException {
        this.bytes = bytes;
        pool = new int[u2(8)];
        int at = 10;
        for (int index = 1; index < pool.length; index++) {
            pool[index] = at;
            if (bytes[at] == LONG || bytes[at] == DOUBLE) index++;
            at += switch (bytes[at]) {
                case UTF8 -> 3 + u2(at + 1);
                case LONG, DOUBLE -> 9;
                case CLASS, 8, 16, 19, 20 -> 3; // String, MethodType, Module, Package
                case 15 -> 4; // MethodHandle
                default -> 5;
            };
        }
        poolEnd = at;
        name = className(u2(at + 2));
        if (u2(at + 4) != 0) supertypes.add(className(u2(at + 4)));
        int interfaces = u2(at + 6);
        for (at += 8; interfaces-- > 0; at += 2) supertypes.add(className(u2(at)));
        at = readMembers(readMembers(at, new ArrayList<>()), methods);
        int count = u2(at);
        for (at += 2; count-- > 0; at += 6 + u4(at + 2)) attributes.add(text(u2(at)));
    }

    private int readMembers(int at, List<Method> members) throws IOException {
        int count = u2(at);
        for (at += 2; count-- > 0; ) {
            int start = at, code = 0, attributeCount = u2(at + 6);
            for (at += 8; attributeCount-- > 0; at += 6 + u4(at + 2)) {
                if (text(u2(at)).equals("Code")) code = at;
            }
            members.add(new Method(u2(start), text(u2(start + 2)), text(u2(start + 4)), code));
        }
        return at;
    }

    /** Whether a method of this name has a virtual call of {@code callee} at this place in its code. */
    boolean calls(String caller, int place, String callee) throws IOException {
        for (Method method : methods) {
            if (!method.name.equals(caller) || method.code == 0 || place < 0) continue;
            int at = method.code + 14 + place;
            if (place + 3 > u4(method.code + 10) || bytes[at] != (byte) 0xb6) continue; // invokevirtual
            int index = u2(at + 1);
            if (index < pool.length && tag(index) == METHOD && memberName(index).equals(callee)) return true;
        }
        return false;
    }

    int tag(int index) {
        return pool[index] == 0 ? 0 : bytes[pool[index]];
    }

    String text(int index) throws IOException {
        return new DataInputStream(new ByteArrayInputStream(bytes, pool[index] + 1, bytes.length)).readUTF();
    }

    String className(int index) throws IOException {
        return text(u2(pool[index] + 1));
    }

    String memberHolder(int index) throws IOException {
        return className(u2(pool[index] + 1));
    }

    String memberName(int index) throws IOException {
        return text(u2(pool[u2(pool[index] + 3)] + 1));
    }

    String memberDescriptor(int index) throws IOException {
        return text(u2(pool[u2(pool[index] + 3)] + 3));
    }

    int u2(int at) {
        return ByteBuffer.wrap(bytes).getChar(at);
    }

    int u4(int at) {
        return ByteBuffer.wrap(bytes).getInt(at);
    }
}
