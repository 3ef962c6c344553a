package jarpress.agent;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashSet;

/** Keeps what a class that is defined at run time links against, since no build will see that class. */
final class Links {
    /** A class may be generated under the name of one that has a file, as when a source is compiled anew. */
    static void defined(ClassLoader loader, byte[] bytes) throws IOException {
        var defined = new ClassBytes(bytes);
        if (defined.name.startsWith("jdk/internal/reflect/")) return;
        if (!Arrays.equals(bytes, Program.bytes(loader, defined.name))) keep(loader, defined);
    }

    static void keep(ClassLoader loader, ClassBytes generated) throws IOException {
        Log log = generated.supertypes.contains("java/lang/reflect/Proxy") ? Log.PROXIES : Log.LINKED;
        for (int index = 1; index < generated.pool.length; index++) {
            switch (generated.tag(index)) {
                case ClassBytes.CLASS -> Program.keep(log, loader, generated.className(index), "");
                case ClassBytes.FIELD, ClassBytes.METHOD, ClassBytes.INTERFACE_METHOD -> {
                    String holder = generated.memberHolder(index);
                    String member = Syntax.member(generated.memberName(index), generated.memberDescriptor(index));
                    if (!holder.equals(generated.name)) Program.keep(log, loader, holder, member);
                }
                // Descriptors, generic signatures and annotations.
                case ClassBytes.UTF8 -> {
                    for (String name : Syntax.classesIn(generated.text(index))) Program.keep(log, loader, name, "");
                }
                default -> {}
            }
        }
        keepInherited(log, loader, generated);
    }

    /** Other generated classes may extend this one, or use what it inherits, and never name the class that declares it. */
    private static void keepInherited(Log log, ClassLoader loader, ClassBytes generated) throws IOException {
        var seen = new HashSet<String>();
        for (var pending = new ArrayDeque<>(generated.supertypes); !pending.isEmpty(); ) {
            String name = pending.pop();
            if (!seen.add(name) || !Program.has(loader, name)) continue;
            if (log.rule("-keep", name, "!private *;")) pending.addAll(Program.read(loader, name).supertypes);
        }
    }
}
