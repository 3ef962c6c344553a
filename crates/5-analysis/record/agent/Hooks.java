package jarpress.agent;

import java.io.IOException;
import java.io.Serializable;
import java.lang.StackWalker.StackFrame;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Turns each use of reflection into rules. A hook can run while the JDK links a lambda, so there is none here.
 * It must not read annotations or generics either: the JDK caches those, and the program's own reading would go unseen.
 */
public final class Hooks {
    private static final String MEMBERS = "-keepclassmembers";
    private static final String INSTANCES = "-keep,allowobfuscation";
    /** The class stays itself, with its attributes, if it stays at all. */
    private static final String SHAPE = "-keep,allowobfuscation,allowshrinking";

    /** Set while a thread is in a hook, whose own reflection is not the program's. */
    private static final ThreadLocal<Boolean> BUSY = new ThreadLocal<>();
    static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    private static final Function<Stream<StackFrame>, StackFrame> CALLER_OF_HOOKED = new Function<>() {
        @Override
        public StackFrame apply(Stream<StackFrame> stack) {
            Iterator<StackFrame> frames = stack.iterator();
            while (frames.next().getDeclaringClass() == Hooks.class && frames.hasNext()) {}
            return frames.hasNext() ? frames.next() : null;
        }
    };
    /** For each class, the hooks that have nothing more to learn about it. Some of them are called very often. */
    private static final ClassValue<Set<Hook>> SETTLED = new ClassValue<>() {
        @Override
        protected Set<Hook> computeValue(Class<?> type) {
            return ConcurrentHashMap.newKeySet();
        }
    };

    /** Initializes what the hooks use, before the first can run. */
    static void prepare() throws IOException {
        STACK.walk(CALLER_OF_HOOKED).getMethodName();
        STACK.walk(Scans.READERS);
        Program.read(null, "java.lang.Object");
        Program.has(ClassLoader.getSystemClassLoader(), "java.lang.Object");
        enter(Hook.NAME.ordinal(), Object.class, null, null);
    }

    /** What {@link Patcher} calls. */
    public static void enter(int hook, Object a, Object b, Object c) {
        if (BUSY.get() != null) return;
        BUSY.set(true);
        try {
            observe(Hook.ALL[hook], a, b, c);
        } catch (ReflectiveOperationException | LinkageError absent) {
            // The program's own call is about to fail in the same way, and there is nothing to keep.
        } catch (IOException | RuntimeException failure) {
            Log.failure(Hook.ALL[hook], failure);
        } finally {
            BUSY.set(null);
        }
    }

    static void defined(ClassLoader loader, byte[] bytes) throws IOException {
        Boolean wasBusy = BUSY.get();
        BUSY.set(true);
        try {
            Links.defined(loader, bytes);
        } finally {
            BUSY.set(wasBusy);
        }
    }

    private static void observe(Hook hook, Object a, Object b, Object c) throws IOException, ReflectiveOperationException {
        switch (hook) {
            case FOR_NAME -> forName(a, b);
            case LOAD_CLASS -> {
                if (b instanceof String name && isExplicitLoad()) Program.keep(Log.BY_NAME, (ClassLoader) a, name, "");
            }
            case METHOD_HANDLE, BOUND_HANDLE -> {
                if (b != null && c instanceof String name) {
                    methodsNamed(hook == Hook.BOUND_HANDLE ? b.getClass() : (Class<?>) b, name);
                }
            }
            case FIELD_HANDLE -> {
                if (b instanceof Class<?> type && c instanceof String name) {
                    keep(Log.LOOKED_UP, MEMBERS, type, "*** " + Syntax.name(name) + ";");
                }
            }
            case CONSTRUCTOR_HANDLE -> {
                if (b instanceof Class<?> type && c instanceof MethodType m) constructor(type, m.parameterArray());
            }
            case HIDDEN_CLASS -> {
                ClassLoader loader = ((Lookup) a).lookupClass().getClassLoader();
                if (b instanceof byte[] bytes && isCalledByProgram()) Links.keep(loader, new ClassBytes(bytes));
            }
            case JNI -> Jni.keep((Class<?>) a, (String) b, (String) c);
            case LAMBDA -> {
                if (c instanceof MethodType made && isCalledByProgram()) keep(Log.PROXIES, "-keep", made.returnType(), "<methods>;");
            }
            case HANDLE_PROXY -> {
                if (a instanceof Class<?> type) keep(Log.PROXIES, "-keep", type, "<methods>;");
            }
            case OPEN_URL, OPEN_PATH, OPEN_CHANNEL -> Scans.opened(a);
            case OPEN_RESOURCE, OPEN_ENTRY, OPEN_NEXT_ENTRY, OPEN_FILE -> Scans.opened(b);
            case PARAMETERS -> {
                if (Program.has(((Member) a).getDeclaringClass())) Log.SHAPES.rule("-keepattributes MethodParameters");
            }
            case ALLOCATION, BARE_CONSTRUCTOR -> {
                if (b instanceof Class<?> type) keep(Log.LOOKED_UP, INSTANCES, type, "");
            }
            case FIELD_SIGNATURE, METHOD_SIGNATURE, CONSTRUCTOR_SIGNATURE -> {
                if (Program.has(((Member) a).getDeclaringClass())) {
                    Log.GENERICS.rule("-keepattributes Signature");
                }
            }
            default -> {
                if (a instanceof Class<?> type && type.getClassLoader() != null && !SETTLED.get(type).contains(hook)) {
                    if (lookUp(hook, type, b, c) || isUnasked(hook, type, b)) return;
                    inspect(hook, type);
                    SETTLED.get(type).add(hook);
                }
            }
        }
    }

    private static void forName(Object a, Object b) {
        if (a instanceof Module module && b instanceof String name) {
            Program.keep(Log.BY_NAME, module.getClassLoader(), name, "");
        } else if (a instanceof String name) {
            StackFrame frame = STACK.walk(CALLER_OF_HOOKED);
            Class<?> caller = frame == null ? Object.class : frame.getDeclaringClass();
            ClassLoader loader = b instanceof ClassLoader given ? given : caller.getClassLoader();
            // The launcher finds `main` by a way of its own.
            boolean isMain = caller.getName().equals("sun.launcher.LauncherHelper");
            Program.keep(Log.BY_NAME, loader, name, isMain ? "void main(...);" : "");
        }
    }

    /** The JVM calls loadClass too, for each class that it links. Then the caller is at another instruction. */
    private static boolean isExplicitLoad() throws IOException {
        StackFrame frame = STACK.walk(CALLER_OF_HOOKED);
        if (frame == null || frame.getMethodName().equals("loadClass") && isLoader(frame.getDeclaringClass())) return false;
        ClassBytes caller = CLASS_FILES.get(frame.getDeclaringClass())[0];
        return caller != null && caller.calls(frame.getMethodName(), frame.getByteCodeIndex(), "loadClass");
    }

    private static boolean isLoader(Class<?> type) {
        return ClassLoader.class.isAssignableFrom(type);
    }

    /** The class file of each class, in a box, since there may be none. */
    private static final ClassValue<ClassBytes[]> CLASS_FILES = new ClassValue<>() {
        @Override
        protected ClassBytes[] computeValue(Class<?> type) {
            try {
                return new ClassBytes[] {Program.read(type.getClassLoader(), type.getName())};
            } catch (IOException failure) {
                throw new java.io.UncheckedIOException(failure);
            }
        }
    };

    /** Repeats the look-up of one member, to learn what it finds. Returns whether the hook is such a look-up. */
    private static boolean lookUp(Hook hook, Class<?> type, Object b, Object c) throws ReflectiveOperationException {
        switch (hook) {
            case FIELD, DECLARED_FIELD -> {
                if (!(b instanceof String name)) break;
                Field field = hook == Hook.FIELD ? type.getField(name) : type.getDeclaredField(name);
                String member = Syntax.member(name, field.getType().descriptorString());
                keep(Log.LOOKED_UP, MEMBERS, field.getDeclaringClass(), member);
            }
            case METHOD, DECLARED_METHOD -> {
                if (!(b instanceof String name)) break;
                var parameters = (Class<?>[]) c;
                Method method = hook == Hook.METHOD ? type.getMethod(name, parameters) : type.getDeclaredMethod(name, parameters);
                String member = member(name, method.getReturnType(), method.getParameterTypes());
                keep(Log.LOOKED_UP, MEMBERS, method.getDeclaringClass(), member);
            }
            case CONSTRUCTOR -> constructor(type, (Class<?>[]) b);
            default -> {
                return false;
            }
        }
        return true;
    }

    /** Whether a call shows the program nothing of a class: the JDK asks for itself, or a path is absolute. */
    private static boolean isUnasked(Hook hook, Class<?> type, Object argument) {
        return switch (hook) {
            case NAME, NESTED_NAME, NESTING, INTERFACES -> Program.has(element(type)) && !isCalledByProgram();
            case RESOURCE -> !(argument instanceof String path) || path.startsWith("/");
            default -> false;
        };
    }

    private static boolean isCalledByProgram() {
        StackFrame frame = STACK.walk(CALLER_OF_HOOKED);
        if (frame == null) return false;
        Class<?> caller = frame.getDeclaringClass();
        // These two hand a name on to their own callers.
        boolean isText = (caller == Throwable.class || caller == Class.class) && frame.getMethodName().equals("toString");
        return isText || caller.getClassLoader() != null && caller.getClassLoader() != ClassLoader.getPlatformClassLoader();
    }

    /** Keeps what a question about a whole class depends on. */
    private static void inspect(Hook hook, Class<?> type) {
        switch (hook) {
            case FIELDS, METHODS -> {
                String members = hook == Hook.FIELDS ? "public <fields>;" : "public <methods>;";
                for (Class<?> holder : withSupertypes(type)) keep(Log.LISTED, MEMBERS, holder, members);
            }
            case DECLARED_FIELDS, DECLARED_METHODS -> {
                keepApart(Log.LISTED, type);
                keep(Log.LISTED, MEMBERS, type, hook == Hook.DECLARED_FIELDS ? "<fields>;" : "<methods>;");
            }
            case COMPONENTS -> {
                keepApart(Log.LISTED, type);
                keep(Log.LISTED, MEMBERS, type, "<fields>;");
                // A component has its accessor only if the class still declares that.
                keep(Log.LISTED, MEMBERS, type, "public !static *** *();");
            }
            case CONSTRUCTORS, DECLARED_CONSTRUCTORS -> {
                keepApart(Log.LISTED, type);
                keep(Log.LISTED, INSTANCES, type, hook == Hook.CONSTRUCTORS ? "public <init>(...);" : "<init>(...);");
            }
            case CLASSES -> {
                for (Class<?> nested : type.getDeclaredClasses()) keep(Log.LISTED, INSTANCES, nested, "");
                if (keep(Log.LISTED, SHAPE, type, "")) Log.LISTED.rule("-keepattributes InnerClasses");
            }
            case NAME -> keep(Log.NAMES, "-keepnames", element(type), "");
            case NESTED_NAME -> {
                for (Class<?> named = element(type); named != null; named = named.getEnclosingClass()) {
                    if (keep(Log.NAMES, "-keepnames", named, "") && named != element(type)) {
                        Log.NAMES.rule("-keepattributes InnerClasses,EnclosingMethod");
                    }
                }
            }
            case NESTING -> {
                Class<?> outer = type.getEnclosingClass();
                if (outer != null && keep(Log.SHAPES, SHAPE, type, "") && keep(Log.SHAPES, SHAPE, outer, "")) {
                    Log.SHAPES.rule("-keepattributes InnerClasses,EnclosingMethod");
                }
            }
            case INTERFACES -> {
                keepApart(Log.SHAPES, type);
                for (Class<?> implemented : type.getInterfaces()) keep(Log.SHAPES, INSTANCES, implemented, "");
            }
            case RESOURCE -> keep(Log.RESOURCES, "-keepnames", element(type), "");
            case CLASS_ANNOTATIONS -> {
                if (hasAttribute(type, "RuntimeVisibleAnnotations")) keep(Log.ANNOTATIONS, SHAPE, type, "");
            }
            case ANNOTATION_TYPE -> {
                keep(Log.ANNOTATIONS, "-keep", type, "<methods>;");
                Log.ANNOTATIONS.rule("-keepattributes RuntimeVisible*Annotations,AnnotationDefault");
            }
            case CLASS_SIGNATURE -> {
                if (hasAttribute(type, "Signature") && keep(Log.GENERICS, SHAPE, type, "")) {
                    Log.GENERICS.rule("-keepattributes Signature");
                }
            }
            case SERIALIZATION -> {
                if (Serializable.class.isAssignableFrom(type)) {
                    keep(Log.SERIALIZED, "-keep", type, "!static !transient <fields>;");
                }
            }
            default -> throw new IllegalArgumentException(hook.name());
        }
    }

    /** A class would gain the members and the interfaces of a supertype that is merged into it. */
    private static void keepApart(Log log, Class<?> type) {
        for (Class<?> part : withSupertypes(type)) keep(log, SHAPE, part, "");
    }

    private static void methodsNamed(Class<?> type, String name) {
        for (Class<?> holder : withSupertypes(type)) {
            if (!Program.has(holder)) continue;
            for (ClassBytes.Method method : CLASS_FILES.get(holder)[0].methods) {
                if (method.name().equals(name)) keep(Log.LOOKED_UP, MEMBERS, holder, Syntax.member(name, method.descriptor()));
            }
        }
    }

    private static void constructor(Class<?> type, Class<?>[] parameters) throws NoSuchMethodException {
        Class<?>[] found = type.getDeclaredConstructor(parameters).getParameterTypes();
        keep(Log.LOOKED_UP, INSTANCES, type, member("<init>", void.class, found));
    }

    private static String member(String name, Class<?> result, Class<?>[] parameters) {
        return Syntax.member(name, MethodType.methodType(result, parameters).descriptorString());
    }

    private static boolean hasAttribute(Class<?> type, String attribute) {
        return Program.has(type) && CLASS_FILES.get(type)[0].attributes.contains(attribute);
    }

    private static Class<?> element(Class<?> type) {
        while (type.isArray()) type = type.getComponentType();
        return type;
    }

    private static List<Class<?>> withSupertypes(Class<?> type) {
        List<Class<?>> all = new ArrayList<>(List.of(type));
        for (int at = 0; at < all.size(); at++) {
            if (all.get(at).getSuperclass() != null) all.add(all.get(at).getSuperclass());
            for (Class<?> implemented : all.get(at).getInterfaces()) {
                if (!all.contains(implemented)) all.add(implemented);
            }
        }
        return all;
    }

    /** Writes a rule if the class is the program's, and returns whether it is. */
    private static boolean keep(Log log, String option, Class<?> type, String members) {
        if (Program.has(type)) log.rule(option, type.getName(), members);
        return Program.has(type);
    }
}
